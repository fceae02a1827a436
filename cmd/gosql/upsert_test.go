package main

import "testing"

func TestUpsertIntoNewTable(t *testing.T) {
	eachDatabase(t, func(d database) {
		const day, all = "TIMESTAMP'2024-01-01'", "SELECT concat('<', `the key`, '>'), n FROM copy WHERE at = TIMESTAMP'2024-01-01' ORDER BY 1"
		d.must("CREATE TABLE copy USING jdbc OPTIONS (" + d.options(d.table) + ", upsertKeys '`The Key`, at') AS " +
			"SELECT k AS `the key`, n, " + day + " AS at FROM VALUES ('a', 1), ('A', 2), ('a ', 3), ('a', 4) t(k, n)")
		d.gives(all, "<A>,2 <a >,3 <a>,4")
		d.gives("INSERT INTO copy SELECT *, "+day+" FROM VALUES ('A', NULL), ('b', 5), ('b', 6);"+all, "<A>, <a >,3 <a>,4 <b>,6")
		d.fails("INSERT INTO copy SELECT *, "+day+" FROM VALUES ('a', 7), (NULL, 8)", "NULL in the key")
		d.gives(all, "<A>, <a >,3 <a>,4 <b>,6")
		d.gives("INSERT OVERWRITE copy SELECT string(id % 2), id, "+day+" FROM range(5000);"+all, "<0>,4998 <1>,4999")
	})
}

func TestUpsertIntoExistingTable(t *testing.T) {
	eachDatabase(t, func(d database) {
		d.exec("CREATE TABLE @ (id INT PRIMARY KEY, n INT, note VARCHAR(9))", "INSERT INTO @ VALUES (1, 10, 'kept')")
		const all = "SELECT * FROM v ORDER BY id"
		narrow := func(columns string) script {
			return d.with("CREATE TEMP VIEW v (" + columns + ") USING jdbc OPTIONS (" + d.options(d.table) + ", upsertKeys 'id')")
		}
		narrow("id INT, n INT").must("INSERT INTO v VALUES (1, 11), (2, 20)")
		narrow("id INT").must("INSERT INTO v VALUES (2), (3)")
		d.view("").gives(all, "1,11,kept 2,20, 3,,")
		d.view(", upsertKeys 'n'").fails("INSERT INTO v VALUES (4, 11, '')", "Error")
		d.view(", upsertKeys 'id, n'").fails("INSERT INTO v VALUES (1, 12, '')", "Error")
		d.view(", upsertKeys 'idd'").fails("INSERT INTO v VALUES (1, 12, '')", "upsertKeys names idd")
		d.view(", upsertKeys 'id,'").fails(all, "INVALID_OPTIONS")
		d.view("").gives(all, "1,11,kept 2,20, 3,,")
	})
}

func TestUpsertNeverReplacesAnotherKey(t *testing.T) {
	eachDatabase(t, func(d database) {
		d.exec("CREATE TABLE @ (id INT PRIMARY KEY, mail VARCHAR(9) UNIQUE, n INT)", "INSERT INTO @ VALUES (1, 'a', 1)")
		d.view(", upsertKeys 'id'").fails("INSERT INTO v VALUES (2, 'a', 2)", "Error")
		d.view("").gives("SELECT * FROM v", "1,a,1")
	})
}

func TestMySQLUpsertBesideACounter(t *testing.T) {
	d := newDatabase(t, "GOSQL_TEST_MYSQL")
	d.exec("CREATE TABLE @ (id INT AUTO_INCREMENT PRIMARY KEY, k INT UNIQUE, n INT)")
	d.with("CREATE TEMP VIEW v (k INT, n INT) USING jdbc OPTIONS ("+d.options(d.table)+", upsertKeys 'k')").
		gives("INSERT INTO v VALUES (7, 1); INSERT INTO v VALUES (7, 2); SELECT * FROM v", "7,2")
}
