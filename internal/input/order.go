package input

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcptape/mcptape/tape"
)

const (
	// orderWindow is how many entries are held back to be put in order.
	orderWindow = 4096
	// patience is how long, by the tape's own times, a call in a live input holds back what came after it.
	patience = 2 * time.Second
)

// An Entry is a call that has ended, or else a line that has no message.
type Entry struct {
	Call *tape.Call
	Line *tape.Line
}

// InOrder reads sources, and gives use the selected calls in the order that they
// were made, among the lines without a message. A call that takes very long
// is given when it ends. Waiting, if set, is told of such a call in a live input.
func (in *Input) InOrder(sources []Source, use func(Entry) error, waiting func(*tape.Call)) error {
	o := &ordering{use: use, waiting: waiting, slots: map[*tape.Call]*slot{}, follow: in.Follow}
	live := *in
	live.Idle = func() error {
		err := o.release(0, true)
		if err == nil && in.Idle != nil {
			err = in.Idle()
		}
		return err
	}
	err := live.Read(sources, Handler{
		Line:    o.line,
		Call:    func(call *tape.Call) error { return o.ended(call, true) },
		Dropped: func(call *tape.Call) error { return o.ended(call, false) },
		Settled: func() error { return o.release(orderWindow, false) },
	})
	return cmp.Or(o.release(0, false), err)
}

type slot struct {
	Entry
	line           *tape.Line
	ended, dropped bool
}

type ordering struct {
	use     func(Entry) error
	waiting func(*tape.Call)
	follow  bool
	queue   []*slot
	slots   map[*tape.Call]*slot // the calls in the queue that have not ended
	latest  time.Time
}

func (o *ordering) line(line *tape.Line, parts []tape.Part) error {
	if o.latest = line.Time; line.Msg == nil && line.Session != nil {
		o.insert(&slot{Entry: Entry{Line: line}, line: line, ended: true})
	}
	for _, part := range parts {
		if part.Role == tape.Request {
			o.slots[part.Call] = &slot{Entry: Entry{Call: part.Call}, line: line}
			o.insert(o.slots[part.Call])
		}
	}
	return nil
}

// insert goes by time within a session: filter writes calls in the order that they end.
func (o *ordering) insert(s *slot) {
	i := len(o.queue)
	for !s.line.Time.IsZero() && i > 0 && o.queue[i-1].line.Session == s.line.Session && o.queue[i-1].line.Header == nil && o.queue[i-1].line.Time.After(s.line.Time) {
		i--
	}
	o.queue = slices.Insert(o.queue, i, s)
}

func (o *ordering) ended(call *tape.Call, kept bool) error {
	if s := o.slots[call]; s != nil {
		s.ended, s.dropped = true, !kept
		delete(o.slots, call)
	} else if kept {
		o.queue = append(o.queue, &slot{Entry: Entry{Call: call}, line: &tape.Line{Session: call.Session}, ended: true})
	}
	return nil
}

// release gives out entries until keep are left, or until one must be waited for.
func (o *ordering) release(keep int, mayWait bool) error {
	for len(o.queue) > keep {
		s := o.queue[0]
		if !s.ended && mayWait && !o.follow && o.latest.Sub(s.line.Time) < patience {
			break
		}
		o.queue[0], o.queue = nil, o.queue[1:]
		if !s.ended {
			if delete(o.slots, s.Call); mayWait && o.waiting != nil {
				o.waiting(s.Call)
			}
		} else if !s.dropped {
			if err := o.use(s.Entry); err != nil {
				return err
			}
		}
	}
	return nil
}
