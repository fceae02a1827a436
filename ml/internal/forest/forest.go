// Package forest grows random forests. Features are cut into bins once. Then each job counts the rows
// into histograms for as many open nodes as fit in memory, of all trees, and the driver splits those.
package forest

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// Params are the settings of one fit.
type Params struct {
	Trees, MaxDepth, MaxBins, MinInstancesPerNode int
	// Features is how many each node chooses from.
	Features                     int
	MinInfoGain, SubsamplingRate float64
	Bootstrap                    bool
	Impurity                     Impurity
	Seed                         uint64
}

// passSize is about the most numbers in the histograms of one task, and maxNodeSize those of one node.
const passSize, maxNodeSize = 2 << 20, 64 << 20

// An openNode is a leaf that may yet be split.
type openNode struct {
	tree, depth int
	node        int32
}

// A grower is a forest being grown.
type grower struct {
	Params
	// blank is a pass with no nodes.
	blank      pass
	thresholds [][]float64
	// deck has the features that have a threshold.
	deck    deck
	outputs int
	trees   []Tree
	// gains has for each tree and feature the weighted gains of its splits.
	gains [][]float64
}

// Fit returns a forest, and each feature's share of the gains of its splits. It releases the blocks of set.
func Fit(ctx context.Context, set *data.Set, p Params) (trees []Tree, importances []float64, err error) {
	g := &grower{Params: p, outputs: max(set.NumClasses(), 1), trees: make([]Tree, p.Trees)}
	if g.thresholds, err = findThresholds(ctx, set, p); err != nil {
		return nil, nil, err
	}
	blocks := rdd.MapPartitionsWith(set.Blocks, rdd.NewBroadcast(g.thresholds), toBins).Persist(rdd.MemoryAndDisk)
	defer blocks.Unpersist()
	labels, err := rdd.Map(blocks, firstLabel).Collect(ctx)
	if err != nil {
		return nil, nil, err
	}
	set.Release()
	open, err := g.plant(set.NumClasses(), labels[0])
	if err != nil {
		return nil, nil, err
	}
	for most := max(passSize/g.blank.histogramSize(g.Features), 1); len(open) > 0; {
		n := min(most, len(open))
		children, err := g.grow(ctx, blocks, open[:n])
		if err != nil {
			return nil, nil, err
		}
		open = append(open[n:], children...)
	}
	return g.harvest()
}

func firstLabel(b *binned) float64 {
	return b.labels[0]
}

// plant returns the roots. Labels are summed about origin, one of them, so that a large mean costs no precision.
func (g *grower) plant(classes int, origin float64) (roots []openNode, err error) {
	g.blank = pass{bins: 1, classes: classes, origin: origin, weights: newWeighing(g.SubsamplingRate, g.Bootstrap)}
	for j, points := range g.thresholds {
		if len(points) > 0 {
			g.deck.features = append(g.deck.features, int32(j))
			g.blank.bins = max(g.blank.bins, len(points)+1)
		}
	}
	if len(g.deck.features) == 0 {
		g.deck.features = []int32{0}
	}
	g.deck.random, g.deck.dealt = rand.New(rand.NewPCG(g.Seed, 0)), len(g.deck.features)
	g.Features = min(g.Features, len(g.deck.features))
	if size := g.blank.histogramSize(g.Features); size > maxNodeSize {
		return nil, sqlerr.New(sqlerr.LimitExceeded, "one node's features, bins and classes multiply to %d, past the limit of %d", size, maxNodeSize)
	}
	for i := range g.trees {
		roots = append(roots, openNode{tree: i, node: g.trees[i].addLeaf(g.outputs)})
		g.gains = append(g.gains, make([]float64, len(g.thresholds)))
	}
	return roots, nil
}

// grow splits some open nodes, and returns those of their children that are open.
func (g *grower) grow(ctx context.Context, blocks *rdd.RDD[*binned], open []openNode) (children []openNode, err error) {
	p := g.plan(open)
	parts, err := rdd.MapPartitionsWith(blocks, rdd.NewBroadcast(p), count).Collect(ctx)
	if err != nil {
		return nil, err
	}
	histograms := parts[0]
	size := p.histogramSize(g.Features)
	for _, part := range parts[1:] {
		floats.Add(histograms, part)
	}
	for i, o := range open {
		t := &g.trees[o.tree]
		whole, best := g.bestSplit(histograms[i*size:][:size], p.features[i], p.binSize())
		if !data.Finite(best.gain) || !data.AllFinite(whole) {
			return nil, data.ErrOverflow
		}
		weight := g.Impurity.weight(whole)
		if weight == 0 && o.depth > 0 {
			return nil, data.ErrChanged
		}
		if weight == 0 {
			*t = Tree{} // it drew no row
			continue
		}
		g.setValues(t, o.node, whole)
		if best.gain == 0 || o.depth == g.MaxDepth {
			continue
		}
		g.gains[o.tree][best.feature] += best.gain * weight
		t.Feature[o.node], t.Threshold[o.node], t.Left[o.node] = best.feature, g.thresholds[best.feature][best.bin], int32(len(t.Left))
		for _, sums := range [][]float64{best.left, best.right} {
			child := openNode{o.tree, o.depth + 1, t.addLeaf(g.outputs)}
			g.setValues(t, child.node, sums)
			if child.depth < g.MaxDepth && !g.Impurity.pure(sums) && g.Impurity.weight(sums) >= 2*float64(g.MinInstancesPerNode) {
				children = append(children, child)
			}
		}
	}
	return children, nil
}

func (g *grower) setValues(t *Tree, node int32, sums []float64) {
	values, weight := t.Values[int(node)*g.outputs:][:g.outputs], g.Impurity.weight(sums)
	if g.Impurity == Variance {
		values[0] = g.blank.origin + sums[1]/weight
		return
	}
	for class, sum := range sums {
		values[class] = sum / weight
	}
}

// plan returns the pass that counts the rows of open nodes.
func (g *grower) plan(open []openNode) *pass {
	p := g.blank
	histogramOf := make([][]int32, len(g.trees))
	for i, o := range open {
		if histogramOf[o.tree] == nil {
			histogramOf[o.tree] = slices.Repeat([]int32{none}, len(g.trees[o.tree].Left))
		}
		histogramOf[o.tree][o.node] = int32(i)
		p.features = append(p.features, g.deck.deal(g.Features))
	}
	for tree, histograms := range histogramOf {
		if histograms != nil {
			p.routes = append(p.routes, route{data.Hash(g.Seed, int64(tree)), g.addSteps(&p, &g.trees[tree], 0, histograms)})
		}
	}
	return &p
}

// addSteps adds the steps from a node to the open ones below it, and returns the first, or none.
func (g *grower) addSteps(p *pass, t *Tree, node int32, histogramOf []int32) int32 {
	s := step{feature: t.Feature[node], histogram: histogramOf[node], left: none, right: none}
	if left := t.Left[node]; left != 0 {
		s.left = g.addSteps(p, t, left, histogramOf)
		s.right = g.addSteps(p, t, left+1, histogramOf)
	}
	if s.histogram == none && s.left == none && s.right == none {
		return none
	}
	bin, _ := slices.BinarySearch(g.thresholds[s.feature], t.Threshold[node])
	s.bin = uint8(bin)
	p.steps = append(p.steps, s)
	return int32(len(p.steps) - 1)
}

// harvest returns the trees that drew any row, and the importances, to which each tree adds equally.
func (g *grower) harvest() ([]Tree, []float64, error) {
	trees := slices.DeleteFunc(g.trees, func(t Tree) bool { return t.Left == nil })
	if len(trees) == 0 {
		return nil, nil, sqlerr.New(data.CannotFit, "no tree drew any row").WithHint("Use more rows or trees, or raise subsamplingRate.")
	}
	importances := make([]float64, len(g.thresholds))
	for _, gains := range g.gains {
		if total := floats.Sum(gains); total > 0 {
			floats.AddScaled(importances, 1/total, gains)
		}
	}
	if total := floats.Sum(importances); total > 0 {
		floats.Scale(1/total, importances)
	}
	return trees, importances, nil
}
