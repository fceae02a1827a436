package state

// A queue is a binary heap of rows by their expiry, and then their number. container/heap would box each entry.
type queue []entry

type entry struct {
	expires int64
	row     int32
}

func (e entry) before(other entry) bool {
	return e.expires < other.expires || e.expires == other.expires && e.row < other.row
}

func (q queue) reaches(watermark int64) bool {
	return len(q) > 0 && q[0].expires <= watermark
}

func (q *queue) push(e entry) {
	*q = append(*q, e)
	heap, at := *q, len(*q)-1
	for at > 0 && e.before(heap[(at-1)/2]) {
		heap[at] = heap[(at-1)/2]
		at = (at - 1) / 2
	}
	heap[at] = e
}

func (q *queue) pop() int32 {
	heap := *q
	first, last := heap[0], heap[len(heap)-1]
	*q = heap[:len(heap)-1]
	at := 0
	for child := 1; child < len(*q); child = 2*at + 1 {
		if child+1 < len(*q) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(last) {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = last
	return first.row
}
