package report

import (
	"slices"
	"strconv"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Stable rewrites lines so that two recordings of the same calls are the same
// bytes. It holds back only the sessions that start before an earlier one ends.
type Stable struct {
	write    func(*tape.Line) error
	pairer   tape.Pairer
	sessions map[*tape.Session]*stableSession
	queue    []*stableSession
	count    int
}

type stableSession struct {
	number    int
	table     subst.Table
	exchanges map[int]int
	counted   int // exchanges
	ended     bool
	out       []*tape.Line

	// The current group of overlapping calls.
	stray, sent, loose []tape.Part
	calls              []*tape.Call
	written            map[*tape.Call]bool // calls that may yet get another message
}

// NewStable returns a Stable that gives its lines to write.
func NewStable(write func(*tape.Line) error) *Stable {
	return &Stable{write: write, pairer: tape.Pairer{KeepRelated: true}, sessions: map[*tape.Session]*stableSession{}}
}

// Write takes the next line.
func (w *Stable) Write(line *tape.Line) error {
	if line.Session == nil {
		return w.write(line)
	}
	s := w.sessions[line.Session]
	if s == nil {
		w.count++
		s = &stableSession{number: w.count, exchanges: map[int]int{}, written: map[*tape.Call]bool{}}
		s.table.AddDir(input.Cwd(line.Session), subst.StableCwd)
		w.sessions[line.Session], w.queue = s, append(w.queue, s)
	}
	if line.From == tape.Client && line.Msg != nil && len(mcp.RequestsIn(line.Msg)) > 0 || line.From == "" {
		s.closeGroup(false)
	}
	parts := w.pairer.Add(line)
	switch {
	case line.End != nil:
		s.closeGroup(true)
		// Whether a server exits or is stopped first is a race; a crash is worth keeping.
		if end := line.End; (end.Code != 0 && end.Code < 128 && end.Signal == "") || (end.Signal != "" && !slices.Contains([]string{"SIGTERM", "SIGKILL", "SIGINT", "SIGHUP"}, end.Signal)) {
			s.put(tape.Part{Line: line})
		}
		s.ended = true
		delete(w.sessions, line.Session)
	case line.From == "":
		s.put(tape.Part{Line: line})
	case len(parts) == 0 && line.From != tape.Stderr && (line.HTTP == nil || line.Text != nil):
		s.stray = append(s.stray, tape.Part{Line: line})
	}
	for _, part := range parts {
		s.add(part)
	}
	return w.drain()
}

func (s *stableSession) add(part tape.Part) {
	call, fromClient := part.Call, part.Line.From == tape.Client
	switch {
	case fromClient && part.Role == tape.Request:
		s.sent, s.calls = append(s.sent, part), append(s.calls, call)
	case fromClient && call == nil:
		if slices.ContainsFunc(s.calls, (*tape.Call).Ended) || len(s.loose) > 0 {
			s.closeGroup(false)
		}
		s.sent = append(s.sent, part)
	case call == nil, s.written[call], call.Request.Line == nil, call.From == tape.Server && call.Parent == 0:
		s.loose = append(s.loose, part)
	}
}

// closeGroup writes the requests so far and then, in the same order, the calls
// that have ended. It waits while none has, since what is sent next overlaps them all.
func (s *stableSession) closeGroup(last bool) {
	if !last && len(s.calls) > 0 && !slices.ContainsFunc(s.calls, (*tape.Call).Ended) {
		return
	}
	s.put(s.stray...)
	s.put(s.sent...)
	var ended []tape.Part
	s.calls = slices.DeleteFunc(s.calls, func(call *tape.Call) bool {
		if call.Ended() {
			ended = s.appendRest(ended, call)
		}
		return call.Ended()
	})
	s.put(ended...)
	s.put(s.loose...)
	s.stray, s.sent, s.loose = nil, nil, nil
}

func (s *stableSession) appendRest(parts []tape.Part, call *tape.Call) []tape.Part {
	for _, part := range call.Related {
		if parts = append(parts, part); part.Role == tape.Request {
			parts = s.appendRest(parts, part.Call)
		}
	}
	if call.Answer.Line == nil {
		s.written[call] = true
		return parts
	}
	return append(parts, call.Answer)
}

func (s *stableSession) put(parts ...tape.Part) {
	for line := range input.LinesOf(parts) {
		s.out = append(s.out, s.steady(line))
	}
}

// steady removes from a line what differs between recordings.
func (s *stableSession) steady(line *tape.Line) *tape.Line {
	raw := rawjson.Delete(line.Bytes(), "time", "latency_ms")
	if line.Header != nil {
		raw = rawjson.Delete(raw, "command", "url")
	}
	raw = rawjson.Set(raw, rawjson.Quote(strconv.Itoa(s.number)), "session")
	if line.HTTP != nil && line.HTTP.Exchange != 0 {
		if s.exchanges[line.HTTP.Exchange] == 0 {
			s.counted++
			s.exchanges[line.HTTP.Exchange] = s.counted
		}
		raw = rawjson.Set(raw, []byte(strconv.Itoa(s.exchanges[line.HTTP.Exchange])), "http", "exchange")
	}
	return &tape.Line{Raw: s.table.JSON(raw)}
}

func (w *Stable) drain() error {
	for len(w.queue) > 0 {
		s := w.queue[0]
		for _, line := range s.out {
			if err := w.write(line); err != nil {
				return err
			}
		}
		if s.out = nil; !s.ended {
			break
		}
		w.queue = w.queue[1:]
	}
	return nil
}

// Close writes what is still held.
func (w *Stable) Close() error {
	w.pairer.Close()
	for _, s := range w.queue {
		s.closeGroup(true)
		s.ended = true
	}
	return w.drain()
}
