package forest

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// An Impurity is a measure of how mixed the labels of a node are.
type Impurity uint8

// The impurities. Variance is for a regression, and the others for classes.
const (
	Variance Impurity = iota
	Gini
	Entropy
)

// weight returns the weight of the rows with the given sums, which are laid out as a bin's.
func (i Impurity) weight(sums []float64) float64 {
	if i == Variance {
		return sums[0]
	}
	total := 0.0
	for _, sum := range sums {
		total += sum
	}
	return total
}

// pure reports whether sums show that no split can gain anything.
func (i Impurity) pure(sums []float64) bool {
	return i != Variance && floats.Max(sums) == i.weight(sums)
}

// gain returns by how much a split lowers the impurity, given the sums and weights of its sides.
func (i Impurity) gain(left, right []float64, leftWeight, rightWeight float64) float64 {
	const rounding = 1e-11
	total, gain := leftWeight+rightWeight, 0.0
	switch i {
	case Variance:
		a, b := left[1]/leftWeight, right[1]/rightWeight
		if math.Abs(a-b) > rounding*math.Abs(a) {
			gain = (a - b) * (a - b)
		}
	case Gini:
		for k := range left {
			difference := left[k]/leftWeight - right[k]/rightWeight
			gain += difference * difference
		}
	default:
		for k := range left {
			share := (left[k] + right[k]) / total
			gain += surprise(left[k], leftWeight, share) + surprise(right[k], rightWeight, share)
		}
		return gain / total
	}
	return gain * (leftWeight / total) * (rightWeight / total)
}

// surprise returns the bits saved on count rows of a class among weight, by no longer expecting share of them.
func surprise(count, weight, share float64) float64 {
	if count == 0 {
		return 0
	}
	return count * math.Log2(count/weight/share)
}

// A split sends left the rows whose feature is in a bin up to the given one.
type split struct {
	feature     int32
	bin         int
	gain        float64
	left, right []float64
}

// bestSplit returns the sums of a node, and its best split, whose gain is 0 if it has none.
func (p *Params) bestSplit(histogram []float64, features []int32, size int) (whole []float64, best split) {
	// Splits that tie but for rounding, which depends on the partitions, must not be told apart by it.
	const clearlyBetter = 1 + 1e-9
	scratch := make([]float64, 5*size)
	whole = scratch[:size]
	left := scratch[size : 2*size]
	right := scratch[2*size : 3*size]
	best.left, best.right = scratch[3*size:4*size], scratch[4*size:]
	bins := len(histogram) / len(features) / size
	fewest := float64(p.MinInstancesPerNode)
	for bin := range bins {
		floats.Add(whole, histogram[bin*size:][:size])
	}
	total := p.Impurity.weight(whole)
	for i, feature := range features {
		clear(left)
		leftWeight := 0.0
		for bin := range bins {
			sums := histogram[(i*bins+bin)*size:][:size]
			weight := p.Impurity.weight(sums)
			if weight == 0 {
				continue
			}
			for k, sum := range sums {
				left[k] += sum
				right[k] = whole[k] - left[k]
			}
			leftWeight += weight
			if leftWeight < fewest || total-leftWeight < fewest {
				continue
			}
			if gain := p.Impurity.gain(left, right, leftWeight, total-leftWeight); gain > best.gain*clearlyBetter && gain >= p.MinInfoGain {
				best.feature, best.bin, best.gain = feature, bin, gain
				copy(best.left, left)
				copy(best.right, right)
			}
		}
	}
	return whole, best
}
