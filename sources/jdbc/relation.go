package jdbc

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sources"
)

// unknownRows is the estimate for a table whose database gives none.
const unknownRows = 1 << 20

// A relation is a [sources.Remote] over a [Table].
type relation struct {
	table   *Table
	columns []Column
	rows    float64
	// cuts divide the values of key into partitions.
	key  Column
	cuts []columnar.Value
	// where and groupBy are what the database has taken over from the query.
	where   selection
	groupBy []string
}

// Open asks the database for the table's columns. If declared is not nil, the relation has those instead.
func (t *Table) Open(ctx context.Context, declared types.Schema) (sources.Relation, error) {
	ctx, cancel := t.limited(ctx)
	defer cancel()
	conn, err := t.connect(ctx, false)
	if err != nil {
		return nil, err
	}
	r := &relation{table: t, where: selection{driver: t.driver}}
	r.columns, r.rows, err = t.describe(ctx, conn)
	if err := errors.Join(err, conn.Close()); err != nil {
		return nil, err
	}
	if err := r.partition(); err != nil {
		return nil, err
	}
	if _, err := r.retype(t.custom); err != nil {
		return nil, err
	}
	if declared != nil {
		if r.columns, err = r.retype(declared); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, c := range r.columns {
		if seen[c.Name] {
			return nil, sqlerr.New("COLUMN_ALREADY_EXISTS", "%s has two columns named %s", t.name(), c.Name)
		}
		seen[c.Name] = true
	}
	return r, nil
}

func (r *relation) partition() error {
	t := r.table
	if t.partitions.column == "" {
		return nil
	}
	name := t.partitions.column
	if parts, ok := splitName(name, t.driver); ok && len(parts) == 1 && strings.ContainsAny(name[:1], "\"`") {
		name = parts[0]
	}
	at, err := t.match(types.Schema{{Name: name}}, r.columns)
	if err != nil {
		return err
	}
	r.key = r.columns[at[0]]
	r.cuts, err = t.partitions.cuts(&r.key)
	return err
}

// retype gives the columns that fields name their types, and returns those columns.
func (r *relation) retype(fields types.Schema) ([]Column, error) {
	positions, err := r.table.match(fields, r.columns)
	if err != nil {
		return nil, err
	}
	chosen := make([]Column, len(fields))
	for i, field := range fields {
		c, to := &r.columns[positions[i]], field.Type
		if to.Kind == types.KindString {
			to = types.String
		}
		switch {
		case to.Equal(c.Type) || c.Wall && (to.Kind == types.KindTimestamp || to.Kind == types.KindTimestampNTZ):
		case to.Kind == types.KindNull || to.Kind > types.KindTimestampNTZ:
			return nil, sqlerr.New(sqlerr.Unsupported, "the %s column %s cannot be read as %s", c.Native, c.Name, to.SQL())
		default:
			c.Converted, c.Equal, c.Ordered = true, "", ""
		}
		c.Type = to
		chosen[i] = *c
		chosen[i].Name = field.Name
	}
	return chosen, nil
}

func (r *relation) Schema() types.Schema {
	return schemaOf(r.columns)
}

func (r *relation) Statistics(columns []int) columnar.Statistics {
	return columnar.Statistics{Rows: cmp.Or(r.rows, unknownRows), Columns: make([]columnar.ColumnStatistics, len(columns))}
}

// A split is one partition.
type split struct {
	position int
	// snapshot is nil if the partition reads the database as it is then.
	snapshot *snapshot
}

func (split) Cost() int64 {
	return 1
}

func (r *relation) Splits(ctx context.Context, _ *sources.Request) (splits []sources.Split, err error) {
	splits = make([]sources.Split, len(r.cuts)+1)
	var shared *snapshot
	if len(splits) > 1 {
		if shared, err = r.table.exportSnapshot(ctx, len(splits)); err != nil {
			return nil, err
		}
	}
	for i := range splits {
		splits[i] = split{position: i, snapshot: shared}
	}
	return splits, nil
}

// Enforce implements [sources.Remote].
func (r *relation) Enforce(predicates []sources.Predicate) (sources.Remote, bool) {
	narrowed := *r
	narrowed.where = r.where.clone()
	for _, p := range predicates {
		if !r.table.pushes.predicates || !narrowed.where.add(&r.columns[p.Column], p, true) {
			return nil, false
		}
	}
	return &narrowed, true
}

// Aggregate implements [sources.Remote]. The database does it in one query, whatever the partitions.
func (r *relation) Aggregate(keys []int, aggregates []sources.Aggregate) (sources.Remote, bool) {
	if !r.table.pushes.aggregates || len(keys)+len(aggregates) == 0 {
		return nil, false
	}
	grouped := &relation{table: r.table, rows: r.rows, where: r.where}
	for _, key := range keys {
		c := r.columns[key]
		// A database may show either zero for the group of both.
		if !c.decides() || c.Type.IsFloating() {
			return nil, false
		}
		grouped.groupBy = append(grouped.groupBy, c.Ordered)
		grouped.columns = append(grouped.columns, c.computed(c.Ordered))
	}
	for _, aggregate := range aggregates {
		c, ok := r.aggregated(aggregate)
		if !ok {
			return nil, false
		}
		grouped.columns = append(grouped.columns, c)
	}
	return grouped, true
}

func (r *relation) aggregated(a sources.Aggregate) (Column, bool) {
	total := Column{Name: a.Function, Native: "number", Type: a.Type, Converted: true, Zone: time.UTC, Select: "count(*)"}
	if a.Column < 0 {
		return total, a.Function == "count"
	}
	c := r.columns[a.Column]
	total.Name += "(" + c.Name + ")"
	total.Select = a.Function + "(" + c.Ordered + ")"
	switch {
	case !c.decides():
	case a.Function == "count":
		return total, true
	case a.Function == "sum":
		return total, c.Type.IsNumeric() && !c.Type.IsFloating()
	case a.Function == "min" || a.Function == "max":
		return c.computed(total.Select), c.Type.Kind != types.KindBoolean && !c.Type.IsFloating()
	}
	return total, false
}

// decides reports whether the database's comparisons of c can take the place of ours.
func (c *Column) decides() bool {
	return c.Ordered != "" && !c.Loose && !c.shifted()
}

// shifted reports whether the values of c are read from wall clocks whose order may not be that of time.
func (c *Column) shifted() bool {
	return c.Wall && c.Type.Kind == types.KindTimestamp && c.Zone.String() != "UTC"
}

// computed returns a column like c whose values are those of an expression.
func (c Column) computed(sql string) Column {
	c.Select = sql
	c.Equal = ""
	c.Ordered = ""
	c.Loose = true
	return c
}

// Statement implements [sources.Remote].
func (r *relation) Statement(req *sources.Request) string {
	query, _, _ := r.query(req, req.Predicates, r.where.clone())
	return strings.Join(strings.Fields(query), " ")
}

// query returns the SQL for a request, its arguments, and the columns of its result.
func (r *relation) query(req *sources.Request, predicates []sources.Predicate, where selection) (string, []any, []Column) {
	for _, p := range predicates {
		if r.table.pushes.predicates {
			where.add(&r.columns[p.Column], p, false)
		}
	}
	var columns []Column
	var list []string
	for _, column := range req.Columns {
		columns = append(columns, r.columns[column.Index])
		list = append(list, r.columns[column.Index].Select)
	}
	limit := req.Limit
	if !r.table.pushes.limits {
		limit = 0
	}
	return where.query(list, r.table.source.SQL, r.groupBy, limit), where.arguments, columns
}
