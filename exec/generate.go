package exec

import (
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/eval"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/operator"
	"github.com/gosql/gosql/internal/datetime"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/physical"
	"github.com/gosql/gosql/rdd"
)

// A generation joins the rows of one task to those that a generator yields for them.
type generation struct {
	*physical.Generate
	task      *rdd.Task
	arguments *eval.Program
	generator function.Generator
	positions []int
	emit      operator.Emit

	input, parents, out columnar.Batch
	// next is the first input row that nothing has been yielded for.
	next int32
	// padded has the generated columns with a row of NULLs for each input row that got none.
	padded       *columnar.Batch
	rows, places []int32
	picked       columnar.Batch
}

func generate(q *operator.Query, n *physical.Generate, input *operator.Rows) *operator.Rows {
	columns := n.Input.Output()
	return q.Step(input, "Generate", func(t *rdd.Task, env eval.Env, emit operator.Emit) (operator.Emit, error) {
		g := &generation{Generate: n, task: t, positions: operator.Positions(n.Kept, columns), emit: emit}
		g.padded = columnar.NewBatch(expr.Types(n.Generated))
		location, err := datetime.Zone(n.Generator.Zone)
		if err != nil {
			return nil, err
		}
		site := &function.Site{Call: n.Generator, Location: location, Partition: env.Partition}
		if g.generator, err = q.Functions.Lookup(site.Name).Generate(site); err != nil {
			return nil, err
		}
		g.arguments, err = env.CompileFlat(site.Args, columns)
		return g.push, err
	})
}

func (g *generation) push(b *columnar.Batch) error {
	args, err := g.arguments.Run(b)
	if err != nil {
		return err
	}
	operator.Pick(&g.input, b, g.positions)
	if !g.Outer {
		return sqlerr.Locate(g.generator(b.Rows, args, g.yield), g.Generator.Pos)
	}
	g.next = 0
	if err := g.generator(b.Rows, args, g.yieldPadded); err != nil {
		return sqlerr.Locate(err, g.Generator.Pos)
	}
	g.startPadding()
	g.padUpTo(int32(b.Rows))
	return g.endPadding()
}

func (g *generation) yield(parents []int32, generated []*columnar.Vector) error {
	if err := g.task.Err(); err != nil || len(parents) == 0 {
		return err
	}
	g.parents.Take(&g.input, parents)
	g.out.Rows = len(parents)
	g.out.Columns = append(append(g.out.Columns[:0], g.parents.Columns...), generated...)
	return g.emit(&g.out)
}

// yieldPadded is like yield, and fills in the input rows that were passed over, in their places.
func (g *generation) yieldPadded(parents []int32, generated []*columnar.Vector) error {
	g.startPadding()
	g.padded.AppendBatch(&columnar.Batch{Rows: len(parents), Columns: generated})
	for i, parent := range parents {
		g.padUpTo(parent)
		g.rows = append(g.rows, parent)
		g.places = append(g.places, int32(1+i))
		g.next = parent + 1
	}
	return g.endPadding()
}

func (g *generation) startPadding() {
	g.rows, g.places = g.rows[:0], g.places[:0]
	g.padded.Clear()
	for _, column := range g.padded.Columns {
		column.AppendNull()
	}
}

func (g *generation) padUpTo(row int32) {
	for ; g.next < row; g.next++ {
		g.rows, g.places = append(g.rows, g.next), append(g.places, 0)
	}
}

func (g *generation) endPadding() error {
	g.picked.Take(g.padded, g.places)
	return g.yield(g.rows, g.picked.Columns)
}
