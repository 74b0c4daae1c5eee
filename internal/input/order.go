package input

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/mcptape/mcptape/tape"
)

const (
	// orderWindow is how many entries are held back to be put in order.
	orderWindow = 4096
	// orderMaxWait is how long, in tape time, an unanswered call in a live input delays the entries after it.
	orderMaxWait = 2 * time.Second
)

var errOutOfOrder = errors.New(
	"a call that was still unanswered 4,096 calls and lines later is listed where it ended, not where it started")

// An Entry is a call that has ended, or else a line that has no message.
type Entry struct {
	Call *tape.Call
	Line *tape.Line
}

// InOrder reads sources and calls use with the selected calls and the lines that have no
// message, in the order that they started. A call that outlasts the window comes when it ends
// instead, with a warning. In a live input, waiting (if set) is called in such a call's original place.
func (in *Input) InOrder(sources []Source, use func(Entry) error, waiting func(*tape.Call)) error {
	q := &orderQueue{use: use, waiting: waiting, follow: in.Follow, inFlight: map[*tape.Call]*orderSlot{}}
	q.warnOnce = sync.OnceFunc(func() {
		if in.Warn != nil {
			in.Warn(errOutOfOrder)
		}
	})
	live := *in
	live.Idle = func() error {
		if err := q.releaseWhenIdle(); err != nil {
			return err
		}
		if in.Idle != nil {
			return in.Idle()
		}
		return nil
	}
	readErr := live.Read(sources, Handler{
		Line:    q.addLine,
		Call:    func(call *tape.Call) error { return q.endCall(call, true) },
		Dropped: func(call *tape.Call) error { return q.endCall(call, false) },
		Settled: func() error { return q.releaseAllBut(orderWindow) },
	})
	return cmp.Or(q.releaseAllBut(0), readErr)
}

// An orderSlot holds the place of an entry in the queue.
type orderSlot struct {
	Entry
	line           *tape.Line // where the entry starts
	ended, dropped bool
	late           bool // it is where its call ended
}

// An orderQueue holds entries back until the calls that started before them have ended.
type orderQueue struct {
	use      func(Entry) error
	waiting  func(*tape.Call)
	follow   bool
	slots    []*orderSlot
	sorted   int                       // how many of the last slots are of one session and in the order of their times
	inFlight map[*tape.Call]*orderSlot // the queued calls that have not ended
	latest   time.Time                 // of the last line read

	overflowed bool // a call lost its place because the window was full
	highestN   int  // of the calls released
	warnOnce   func()
}

func (q *orderQueue) addLine(line *tape.Line, parts []tape.Part) error {
	q.latest = line.Time
	if line.Msg == nil && line.Session != nil {
		q.insert(&orderSlot{Entry: Entry{Line: line}, line: line, ended: true})
	}
	for _, part := range parts {
		if part.Role == tape.Request {
			slot := &orderSlot{Entry: Entry{Call: part.Call}, line: line}
			q.inFlight[part.Call] = slot
			q.insert(slot)
		}
	}
	return nil
}

// insert sorts by time within a session, because filter writes calls in the order that they end.
func (q *orderQueue) insert(slot *orderSlot) {
	q.sorted = min(q.sorted, len(q.slots))
	switch {
	case slot.line.Time.IsZero() || slot.line.Header != nil:
		q.slots = append(q.slots, slot)
		q.sorted = 0
		return
	case q.sorted > 0 && slot.line.Session != q.slots[len(q.slots)-1].line.Session:
		q.sorted = 0
	}
	start := len(q.slots) - q.sorted
	notLater := sort.Search(q.sorted, func(i int) bool { return slot.line.Time.Before(q.slots[start+i].line.Time) })
	q.slots = slices.Insert(q.slots, start+notLater, slot)
	q.sorted++
}

func (q *orderQueue) endCall(call *tape.Call, kept bool) error {
	if slot := q.inFlight[call]; slot != nil {
		slot.ended = true
		slot.dropped = !kept
		delete(q.inFlight, call)
	} else if kept {
		// The call lost its place by taking too long, or never had one because its request is missing.
		untimed := &tape.Line{Session: call.Session}
		q.insert(&orderSlot{Entry: Entry{Call: call}, line: untimed, ended: true, late: true})
	}
	return nil
}

// releaseAllBut releases the oldest entries until keep are left.
func (q *orderQueue) releaseAllBut(keep int) error {
	for len(q.slots) > keep {
		if !q.slots[0].ended {
			q.overflowed = true
		}
		if err := q.releaseFirst(); err != nil {
			return err
		}
	}
	return nil
}

// releaseWhenIdle releases entries up to the first call that is still worth waiting for.
func (q *orderQueue) releaseWhenIdle() error {
	for len(q.slots) > 0 {
		first := q.slots[0]
		if !first.ended {
			if !q.follow && q.latest.Sub(first.line.Time) < orderMaxWait {
				return nil
			}
			if q.waiting != nil {
				q.waiting(first.Call)
			}
		}
		if err := q.releaseFirst(); err != nil {
			return err
		}
	}
	return nil
}

// releaseFirst passes the oldest entry to use. A call that has not ended only loses its place.
func (q *orderQueue) releaseFirst() error {
	first := q.slots[0]
	q.slots[0] = nil
	q.slots = q.slots[1:]
	if !first.ended {
		delete(q.inFlight, first.Call)
		return nil
	}
	if first.dropped {
		return nil
	}
	if first.Call != nil {
		if first.late && q.overflowed && first.Call.N < q.highestN {
			q.warnOnce()
		}
		q.highestN = max(q.highestN, first.Call.N)
	}
	return q.use(first.Entry)
}
