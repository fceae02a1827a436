package forest

import "github.com/gosql/gosql/ml/internal/data"

// A Tree is its nodes by columns. The root is the first. The names of its fields are part of the format of saved models.
type Tree struct {
	// A row goes to the node Left if its feature is at most the threshold, and otherwise to the one
	// after that. Left is 0 for a leaf.
	Feature, Left []int32
	Threshold     []float64
	// Values has for each node the share of each class, or the mean label.
	Values []float64
}

// addLeaf adds a node with the given number of values, and returns it.
func (t *Tree) addLeaf(outputs int) int32 {
	t.Feature = append(t.Feature, 0)
	t.Left = append(t.Left, 0)
	t.Threshold = append(t.Threshold, 0)
	t.Values = append(t.Values, make([]float64, outputs)...)
	return int32(len(t.Left) - 1)
}

// Valid reports whether t can be asked about rows of a width, and gives so many values.
func (t *Tree) Valid(width, outputs int) bool {
	n := len(t.Left)
	if n == 0 || len(t.Feature) != n || len(t.Threshold) != n || len(t.Values) != n*outputs {
		return false
	}
	for node, left := range t.Left {
		if left != 0 && (int(left) <= node || int(left) >= n-1) || t.Feature[node] < 0 || int(t.Feature[node]) >= width {
			return false
		}
	}
	return true
}

// AddTo adds the values of each row's leaf to its place in outputs, which has a slice for each
// value. nodes is scratch space for the rows. All rows go down a level together, so that their loads overlap.
func (t *Tree) AddTo(outputs [][]float64, b *data.Block, nodes []int32) {
	nodes = nodes[:b.Rows]
	clear(nodes)
	features, thresholds := t.Feature[:len(t.Left)], t.Threshold[:len(t.Left)]
	for moved := t.Left[0]; moved != 0; {
		moved = 0
		for row, node := range nodes {
			left := t.Left[node]
			child := left + int32(oneIf(b.X[int(features[node])*b.Stride+row] > thresholds[node]))
			nodes[row] = node + (child-node)&-int32(oneIf(left != 0))
			moved |= left
		}
	}
	for k, output := range outputs {
		for row, node := range nodes {
			output[row] += t.Values[int(node)*len(outputs)+k]
		}
	}
}
