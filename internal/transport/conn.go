// Package transport carries MCP messages: to child processes over stdio, and
// over Streamable HTTP. It knows framing, not meaning.
package transport

import (
	"iter"
	"sync"
	"time"

	"github.com/mcptape/mcptape/tape"
)

// A Conn is a client's connection to a server, over any transport.
type Conn interface {
	// Send queues a message and never blocks. First it calls note, with the HTTP exchange that will carry it, if any.
	Send(msg []byte, note func(*tape.HTTP))
	// Events yields what the server sends. The last event has End, and then it is closed.
	Events() <-chan Event
	// Close starts to end the session. The caller must go on reading Events.
	Close()
}

// An Event is one line of a session, before it is on a tape.
type Event struct {
	From    tape.Side
	Data    []byte // nil for an HTTP event without a message
	Omitted string
	HTTP    *tape.HTTP
	End     *tape.End
	// Err says why a request could not be delivered or was refused.
	Err error
	// Lost are the requests that will therefore get no answer.
	Lost Awaited
	// Broken means that they were not even refused: the connection failed.
	Broken bool
}

// Line returns the event as a line of a session's tape.
func (e Event) Line(session *tape.Session, at time.Time) *tape.Line {
	var line *tape.Line
	if e.Data != nil {
		line = tape.NewLine(session, at, e.From, e.Data)
	} else {
		line = &tape.Line{Session: session, Time: at, From: e.From}
	}
	line.Omitted = e.Omitted
	line.HTTP = e.HTTP
	line.End = e.End
	return line
}

// A queue hands items to one consumer in order, and never blocks a producer.
type queue[T any] struct {
	mu     sync.Mutex
	ready  sync.Cond
	items  []T
	closed bool
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{}
	q.ready.L = &q.mu
	return q
}

func (q *queue[T]) put(item T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.items = append(q.items, item)
	q.ready.Signal()
}

func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Signal()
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
	item = q.items[0]
	q.items = q.items[1:]
	return item, true
}
