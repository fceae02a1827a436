// Command etl joins a CSV file of orders to the customers in a database, and writes the sales as
// Parquet, in a folder for each country.
//
// Usage:
//
//	etl ORDERS.csv jdbc:sqlite:shop.db OUT
//
// The file has the columns order_id, customer_id, day and amount. The table customers has id, name and country.
package main

import (
	"context"
	"log"
	"os"

	_ "github.com/gosql/gosql/sources/jdbc/sqlite"
	"github.com/gosql/gosql/sql"
	F "github.com/gosql/gosql/sql/functions"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: etl ORDERS.csv JDBC-URL OUT")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, ordersFile, databaseURL, out string) error {
	session, err := sql.NewSession(sql.WithAppName("etl"))
	if err != nil {
		return err
	}
	defer func() { _ = session.Close() }()

	orders := session.Read().
		Option("header", true).
		Schema("order_id BIGINT, customer_id BIGINT, day DATE, amount DECIMAL(12,2)").
		CSV(ordersFile)
	customers := session.Read().JDBC(databaseURL, "customers")

	// A left join keeps the orders of customers that the database does not know.
	return orders.Join(customers, orders.Col("customer_id").Eq(customers.Col("id")), sql.Left).
		Select("order_id", "day", "amount", F.Col("name").As("customer"), "country").
		NA().Fill("unknown", "country").
		Write().PartitionBy("country").Parquet(ctx, out)
}
