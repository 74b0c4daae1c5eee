package transport

import (
	"iter"
	"sync"
)

// A Backlog is the state of the messages that a Conn has been given to send.
type Backlog struct {
	// Bytes is about how much memory those hold that are still waiting.
	Bytes int
	// Taken counts those that have left the queue.
	Taken int
}

// A queue hands items to one consumer in order, and never blocks a producer.
type queue[T any] struct {
	mu     sync.Mutex
	ready  sync.Cond
	items  []queued[T]
	state  Backlog
	closed bool
}

type queued[T any] struct {
	item T
	size int
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{}
	q.ready.L = &q.mu
	return q
}

// put adds an item that holds size bytes, unless the queue is closed.
func (q *queue[T]) put(item T, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return
	}
	q.items = append(q.items, queued[T]{item, size})
	q.state.Bytes += size
	q.ready.Signal()
}

func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Signal()
}

// discard closes the queue, and drops what is in it.
func (q *queue[T]) discard() {
	q.close()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = nil
	q.state.Bytes = 0
}

func (q *queue[T]) backlog() Backlog {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.state
}

// all yields each item as it comes, until the queue is closed and empty.
func (q *queue[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			item, ok := q.take()
			if !ok || !yield(item) {
				return
			}
		}
	}
}

func (q *queue[T]) take() (item T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.items) == 0 && !q.closed {
		q.ready.Wait()
	}
	if len(q.items) == 0 {
		return item, false
	}
	first := q.items[0]
	q.items[0] = queued[T]{}
	q.items = q.items[1:]
	q.state.Bytes -= first.size
	q.state.Taken++
	return first.item, true
}
