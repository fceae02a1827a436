package forest

import (
	"math/rand/v2"
	"slices"
)

// A deck deals each node its features. Any hand is as likely as by independent draws, but all features
// come up equally often, so the forest's quality depends less on its seed.
type deck struct {
	random   *rand.Rand
	features []int32
	dealt    int
}

// deal returns n distinct features.
func (d *deck) deal(n int) []int32 {
	left := min(n, len(d.features)-d.dealt)
	hand := slices.Clone(d.features[d.dealt:][:left])
	if left == n {
		d.dealt += n
		return hand
	}
	// The next round starts with features that are not in the hand.
	d.shuffle(d.features[:d.dealt])
	d.dealt = n - left
	d.shuffle(d.features[d.dealt:])
	return append(hand, d.features[:d.dealt]...)
}

func (d *deck) shuffle(features []int32) {
	d.random.Shuffle(len(features), func(i, j int) { features[i], features[j] = features[j], features[i] })
}
