package forest

import (
	"iter"
	"math"

	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/ml/internal/data"
	"github.com/gosql/gosql/rdd"
)

// A pass counts the rows of some open nodes into histograms. That of a node has, for each of its
// features and each bin, the weight of each class; or, for a regression, the weight and the weighted
// sum of the labels.
type pass struct {
	routes []route
	steps  []step
	// features has those of each histogram.
	features [][]int32
	bins     int
	// classes is 0 for a regression, whose labels are taken about origin.
	classes int
	origin  float64
	weights *weighing
}

// A route leads the rows of one tree to its open nodes.
type route struct {
	key  uint64
	root int32
}

// A step is a split on the way to open nodes or, if histogram is not none, an open node.
type step struct {
	feature, histogram int32
	bin                uint8
	// left and right are steps, or none if the rows of that side are not needed.
	left, right int32
}

const none = -1

// binSize returns the numbers in one bin.
func (p *pass) binSize() int {
	return max(p.classes, 2)
}

// histogramSize returns the numbers in one node's histogram.
func (p *pass) histogramSize(features int) int {
	return features * p.bins * p.binSize()
}

// A weighing turns 16 random bits into how often a row counts for a tree.
type weighing [1 << 16]uint8

// newWeighing returns weights of the given mean: of a Poisson distribution, or else 0 and 1.
func newWeighing(mean float64, withReplacement bool) *weighing {
	w := new(weighing)
	weight := uint8(0)
	chance := math.Exp(-mean)
	if !withReplacement {
		chance = 1 - mean
	}
	below := chance
	for i := range w {
		for (float64(i)+0.5)/float64(len(w)) > below {
			weight++
			chance *= mean / float64(weight)
			below += chance
			if !withReplacement {
				below = 1
			}
		}
		w[i] = weight
	}
	return w
}

// An entry is a row of a block, shifted left by 8 bits, plus its weight.
type entry = uint32

// A counter does a pass over one partition. Rows find their nodes again in each pass, so nothing is kept between jobs.
type counter struct {
	*pass
	histograms []float64
	block      *binned
	// The rest is scratch space.
	entries, aside []entry
	classOf        []uint16
}

func count(t *rdd.Task, env *rdd.Broadcast[*pass], blocks iter.Seq[*binned], emit func([]float64) error) error {
	c := counter{pass: env.Value()}
	c.histograms = memory.Make[float64](len(c.features) * c.histogramSize(len(c.features[0])))
	for c.block = range blocks {
		rows := len(c.block.labels)
		c.aside = memory.Reuse(c.aside, rows)
		c.classOf = memory.Reuse(c.classOf, rows)
		for row, label := range c.block.labels {
			c.classOf[row] = uint16(label)
		}
		for _, r := range c.routes {
			if err := t.Err(); err != nil {
				return err
			}
			c.descend(r.root, c.draw(r.key))
		}
	}
	return emit(c.histograms)
}

// draw returns the rows of the block that count for a tree. One hash serves four rows.
func (c *counter) draw(key uint64) []entry {
	first, rows, weights := c.block.first, len(c.block.labels), c.weights
	c.entries = memory.Reuse(c.entries, rows)
	entries, n := c.entries, 0
	bits := data.Hash(key, first/4) >> (first % 4 * 16)
	for row := range rows {
		if at := first + int64(row); at&3 == 0 {
			bits = data.Hash(key, at>>2)
		}
		weight := weights[uint16(bits)]
		bits >>= 16
		entries[n] = entry(row)<<8 | entry(weight)
		n += int(oneIf(weight != 0))
	}
	return entries[:n]
}

func (c *counter) descend(at int32, entries []entry) {
	if at == none || len(entries) == 0 {
		return
	}
	s := c.steps[at]
	if s.histogram != none {
		c.add(int(s.histogram), entries)
		return
	}
	left := divide(entries, c.aside, c.block.column(s.feature), s.bin)
	c.descend(s.left, entries[:left])
	c.descend(s.right, entries[left:])
}

// divide moves to the front the entries whose bin is at most last, and returns how many they are.
func divide(entries, aside []entry, bins []uint8, last uint8) (left int) {
	for i, e := range entries {
		entries[left], aside[i-left] = e, e
		left += int(oneIf(bins[e>>8] <= last))
	}
	copy(entries[left:], aside)
	return left
}

func (c *counter) add(histogram int, entries []entry) {
	features, size := c.features[histogram], c.histogramSize(1)
	histograms := c.histograms[histogram*len(features)*size:]
	for i, feature := range features {
		if sums := histograms[i*size:][:size]; c.classes > 0 {
			addClasses(sums, entries, c.block.column(feature), c.classOf, c.classes)
		} else {
			addLabels(sums, entries, c.block.column(feature), c.block.labels, c.origin)
		}
	}
}

// addClasses and addLabels stay out of line, where their loops keep all they need in registers.
//
//go:noinline
func addClasses(sums []float64, entries []entry, bins []uint8, classOf []uint16, classes int) {
	classOf = classOf[:len(bins)]
	for _, e := range entries {
		sums[int(bins[e>>8])*classes+int(classOf[e>>8])] += float64(e & 0xFF)
	}
}

//go:noinline
func addLabels(sums []float64, entries []entry, bins []uint8, labels []float64, origin float64) {
	labels = labels[:len(bins)]
	pairs := memory.As[[2]float64](memory.Bytes(sums))
	for _, e := range entries {
		pair, weight := &pairs[bins[e>>8]], float64(e&0xFF)
		pair[0] += weight
		pair[1] += weight * (labels[e>>8] - origin)
	}
}
