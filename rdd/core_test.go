package rdd

import (
	"context"
	"slices"
	"testing"
)

func newTestContext(t testing.TB, config Config) *Context {
	t.Helper()
	c, err := NewContext(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Error(err)
		}
		if used := c.config.Memory.Used(); used != 0 {
			t.Errorf("%d bytes are still reserved after Close", used)
		}
	})
	return c
}

// counting returns the numbers below partitions*each, in order.
func counting(c *Context, partitions, each int) *RDD[int] {
	return New(c, "counting", partitions, func(_ *Task, p int, emit func(int) error) error {
		for i := range each {
			if err := emit(p*each + i); err != nil {
				return err
			}
		}
		return nil
	})
}

type intBlock []int

func (b intBlock) Size() int64 { return int64(8 * len(b)) }

// byRemainder shuffles each number to the partition of its remainder.
func byRemainder(r *RDD[int], reducers int) *RDD[int] {
	blocks := Shuffle(r, "byRemainder", reducers, func(_ *Task, in Input[int]) ([]intBlock, error) {
		out := make([]intBlock, reducers)
		return out, in(func(x int) error {
			out[x%reducers] = append(out[x%reducers], x)
			return nil
		})
	})
	return Pipe(blocks, "flatten", func(_ *Task, in Input[intBlock], emit func(int) error) error {
		return in(func(block intBlock) error {
			for _, x := range block {
				if err := emit(x); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func forward(_ *Task, in Input[int], send func(int) error) error { return in(send) }

func streamAll(ctx context.Context, r *RDD[int]) ([]int, error) {
	var got []int
	err := Stream(ctx, r, forward, func(x int) error {
		got = append(got, x)
		return nil
	})
	return got, err
}

func TestStreamKeepsOrder(t *testing.T) {
	for _, master := range []string{"local", "local[3]"} {
		c := newTestContext(t, Config{Master: master})
		got, err := streamAll(t.Context(), Union(counting(c, 0, 1), counting(c, 50, 100).Coalesce(23)))
		if err != nil || !slices.Equal(got, indexes(5000)) {
			t.Errorf("%s: got %d elements, %v", master, len(got), err)
		}
		got, err = streamAll(t.Context(), byRemainder(byRemainder(counting(c, 3, 2), 3), 2))
		if want := []int{0, 4, 2, 3, 1, 5}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", master, got, err, want)
		}
	}
}
