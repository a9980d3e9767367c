package search

import (
	"container/heap"
	"iter"
	"math"
)

// A candidate is a passage that may be a hit.
type candidate struct {
	id, time uint32
	score    float32
}

// unopened is the time of a candidate that stands for all passages of a file.
// Its id is the file's place, and none of them scores more than it does.
const unopened = math.MaxUint32

// candidates yields passages best first. Few are ever taken, so a file's are
// weighed only once it might hold the next.
func (r *ranking) candidates() iter.Seq[candidate] {
	return func(yield func(candidate) bool) {
		w := r.newWeigher()
		waiting := queue(w.files())
		heap.Init(&waiting)
		for len(waiting) > 0 {
			next := heap.Pop(&waiting).(candidate)
			if next.time == unopened {
				w.open(int(next.id), func(c candidate) { heap.Push(&waiting, c) })
			} else if !yield(next) {
				return
			}
		}
	}
}

// A queue is a heap of candidates: the best first, and of equals the newest.
type queue []candidate

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	a, b := &q[i], &q[j]
	if a.score != b.score {
		return a.score > b.score
	}
	return a.time > b.time || a.time == b.time && a.id < b.id
}

func (q *queue) Push(c any) { *q = append(*q, c.(candidate)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
