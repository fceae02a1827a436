package window

import (
	"slices"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/rdd"
)

// Frames are added up row by row, in Spark's order and so with its rounding, if they average at most
// directWidth rows, or have at most directRows in all.
const (
	directWidth = 4
	directRows  = 1 << 16
)

// An aggregator computes any aggregate function over frames, with the function's own accumulator.
//
// Wide frames are merged from a segment tree: level k has the partial state of each aligned block of
// 2^k rows, and a frame is at most two blocks of each level. All rows of a batch climb it together.
type aggregator struct {
	task        *rdd.Task
	accumulator function.Accumulator
	// levels has the rows themselves, and then partial states. Only the first built are current.
	levels []*columnar.Batch
	built  int

	// steps has the blocks that frames take at their left ends, and at their right ends, by level.
	steps [][2]step
	// pattern has the starts and ends of the frames that steps is for. It is empty if there are none.
	pattern       [2][]int32
	from, to, ids []int32
	picked        columnar.Batch
	result        columnar.Vector
}

// A step adds one block to each of some frames.
type step struct {
	frames, blocks []int32
}

func newAggregator(t *rdd.Task, def *function.Def, call *expr.Window) (function.Analytic, error) {
	if call.Func.Distinct || call.Func.Filter != nil {
		return nil, sqlerr.New(sqlerr.Unsupported, "DISTINCT and FILTER are not supported in a window function").At(call.Func.Pos)
	}
	accumulator, err := def.Accumulate(call.Func)
	a := &aggregator{task: t, accumulator: accumulator, levels: []*columnar.Batch{{}}}
	if call.Frame.Start.Kind == expr.UnboundedPreceding && call.Frame.End.Kind == expr.UnboundedFollowing {
		return a.overPartitions, err
	}
	return a.overFrames, err
}

func (a *aggregator) restart(groups int) {
	a.accumulator.Resize(0)
	a.accumulator.Resize(groups)
}

func (a *aggregator) overPartitions(out *columnar.Vector, rows function.Ordered, args []*columnar.Vector) error {
	starts := rows.Partitions()
	count := len(starts) - 1
	a.ids = memory.Reuse(a.ids, out.Len())
	for p := range count {
		simd.Fill(a.ids[starts[p]:starts[p+1]], int32(p))
	}
	a.restart(count)
	if err := a.accumulator.Update(function.Groups{IDs: a.ids, Count: count}, args); err != nil {
		return err
	}
	a.result.Reset(out.Type, count)
	if err := a.accumulator.Result(0, &a.result); err != nil {
		return err
	}
	out.Take(&a.result, a.ids)
	return nil
}

func (a *aggregator) overFrames(out *columnar.Vector, rows function.Ordered, args []*columnar.Vector) error {
	from, to, err := rows.Frames()
	if err != nil {
		return err
	}
	n, total, widest := len(from), 0, int32(0)
	for i := range n {
		total += int(max(to[i]-from[i], 0))
		widest = max(widest, to[i]-from[i])
	}
	a.levels[0].Rows, a.levels[0].Columns, a.built = n, args, 1
	a.pattern[0] = a.pattern[0][:0]
	add := a.addDirectly
	if total > max(directRows, directWidth*n) {
		add, err = a.addFromTree, a.buildTree(widest)
	}
	out.Reset(out.Type, 0)
	for first := 0; first < n && err == nil; first += columnar.BatchSize {
		last := min(first+columnar.BatchSize, n)
		a.restart(last - first)
		if err := add(from[first:last], to[first:last]); err != nil {
			return err
		}
		a.result.Reset(out.Type, last-first)
		if err := a.accumulator.Result(0, &a.result); err != nil {
			return err
		}
		out.AppendVector(&a.result)
		err = a.task.Err()
	}
	return err
}

func (a *aggregator) addDirectly(from, to []int32) error {
	s := step{frames: a.from[:0], blocks: a.to[:0]}
	for frame := range int32(len(from)) {
		for row := from[frame]; row < to[frame]; row++ {
			s.frames, s.blocks = append(s.frames, frame), append(s.blocks, row)
		}
	}
	a.from, a.to = s.frames, s.blocks
	return a.take(s, 0, len(from))
}

// take carries out a step at a level, on that many frames.
func (a *aggregator) take(s step, level, frames int) error {
	if len(s.frames) == 0 {
		return nil
	}
	a.picked.Take(a.levels[level], s.blocks)
	return a.feed(level, function.Groups{IDs: s.frames, Count: frames}, a.picked.Columns)
}

func (a *aggregator) feed(level int, groups function.Groups, columns []*columnar.Vector) error {
	if level == 0 {
		return a.accumulator.Update(groups, columns)
	}
	return a.accumulator.Merge(groups, columns)
}

// buildTree makes the levels whose blocks are no wider than the widest frame.
func (a *aggregator) buildTree(widest int32) error {
	for ; widest>>a.built > 0; a.built++ {
		below := a.levels[a.built-1]
		blocks := (below.Rows + 1) / 2
		a.ids = memory.Reuse(a.ids, below.Rows)
		for i := range a.ids {
			a.ids[i] = int32(i / 2)
		}
		a.restart(blocks)
		if err := a.feed(a.built-1, function.Groups{IDs: a.ids, Count: blocks}, below.Columns); err != nil {
			return err
		}
		state := columnar.NewBatch(a.accumulator.StateTypes())
		if a.built == len(a.levels) {
			a.levels = append(a.levels, state.EmptyLike())
		}
		for _, column := range state.Columns {
			column.Grow(blocks)
		}
		if err := a.accumulator.State(0, state.Columns); err != nil {
			return err
		}
		state.Rows = blocks
		a.levels[a.built].Clear()
		a.levels[a.built].AppendBatch(state)
	}
	return nil
}

func (a *aggregator) addFromTree(from, to []int32) error {
	if !a.slide(from, to) {
		a.plan(from, to)
	}
	for level, steps := range a.steps[:a.built] {
		if err := a.take(steps[0], level, len(from)); err != nil {
			return err
		}
	}
	// The right ends come last and widest first, so that each frame gets its rows in order.
	for level, steps := range slices.Backward(a.steps[:a.built]) {
		if err := a.take(steps[1], level, len(from)); err != nil {
			return err
		}
	}
	return nil
}

// plan finds the steps for some frames.
func (a *aggregator) plan(from, to []int32) {
	a.pattern = [2][]int32{append(a.pattern[0][:0], from...), append(a.pattern[1][:0], to...)}
	a.from, a.to = append(a.from[:0], from...), append(a.to[:0], to...)
	for len(a.steps) < a.built {
		a.steps = append(a.steps, [2]step{})
	}
	for level := range a.built {
		a.climb(&a.steps[level][0], &a.steps[level][1])
	}
}

// slide moves the steps on by a batch, and reports whether they are then those for the frames.
// They are within a long partition of a moving frame, as a batch is whole blocks of every level.
func (a *aggregator) slide(from, to []int32) bool {
	if len(from) != len(a.pattern[0]) || columnar.BatchSize>>(a.built-1) == 0 {
		return false
	}
	for _, ends := range a.pattern {
		simd.AddScaled(ends, ends, 0, columnar.BatchSize)
	}
	if !slices.Equal(from, a.pattern[0]) || !slices.Equal(to, a.pattern[1]) {
		return false
	}
	for level, steps := range a.steps[:a.built] {
		for _, s := range steps {
			simd.AddScaled(s.blocks, s.blocks, 0, columnar.BatchSize>>level)
		}
	}
	return true
}

// climb takes the odd block off each end of what is left of the frames, and moves them up a level.
func (a *aggregator) climb(left, right *step) {
	n := len(a.from)
	leftFrames := memory.Reuse(left.frames, n)
	leftBlocks := memory.Reuse(left.blocks, n)
	rightFrames := memory.Reuse(right.frames, n)
	rightBlocks := memory.Reuse(right.blocks, n)
	var lefts, rights int32
	for i, from := range a.from {
		to := a.to[i]
		odd := from & int32(simd.Bit(from < to))
		leftFrames[lefts], leftBlocks[lefts] = int32(i), from
		lefts += odd
		from += odd
		odd = to & int32(simd.Bit(from < to))
		to -= odd
		rightFrames[rights], rightBlocks[rights] = int32(i), to
		rights += odd
		a.from[i], a.to[i] = from>>1, to>>1
	}
	*left, *right = step{leftFrames[:lefts], leftBlocks[:lefts]}, step{rightFrames[:rights], rightBlocks[:rights]}
}
