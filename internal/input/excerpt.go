package input

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// An Excerpt writes the calls that it is told to keep, each when it ends, with
// all that was sent for it. Headers, rules, handshakes and unknown lines pass.
type Excerpt struct {
	// Edit, if set, rewrites the calls that were selected.
	Edit *filter.Expr
	// StderrFrom, if set, keeps the stderr from that line on.
	StderrFrom int
	// Write gets the lines.
	Write func(*tape.Line) error

	sessions map[*tape.Session]*excerptSession
	ready    []tape.Part
}

type excerptSession struct {
	// lastKept says whether the call that ended last was kept: what belongs to no call goes with it.
	lastKept bool
	// unfinished are kept calls that may yet get an answer or a cancellation.
	unfinished map[*tape.Call]bool
	// asked are the server's requests that ended before the call they belong to, and whether they were selected.
	asked map[*tape.Call]bool
	// awaitRetry are dropped calls that asked for input, by N: a retry is useless without them.
	awaitRetry map[int][]tape.Part
	inFlight   map[int]bool
}

// Handler returns the handler to read with. The input's selection decides what is kept.
func (e *Excerpt) Handler() Handler {
	return Handler{
		KeepRelated: true, Line: e.line, Settled: e.flush,
		Call:    func(call *tape.Call) error { return e.call(call, true) },
		Dropped: func(call *tape.Call) error { return e.call(call, false) },
	}
}

// Of returns a handler that keeps the calls for which wanted is true.
func (e *Excerpt) Of(wanted func(*tape.Call) bool) Handler {
	handler := e.Handler()
	handler.Call = func(call *tape.Call) error { return e.call(call, wanted(call)) }
	return handler
}

func (e *Excerpt) sessionOf(recorded *tape.Session) *excerptSession {
	s := e.sessions[recorded]
	if s == nil {
		if e.sessions == nil {
			e.sessions = map[*tape.Session]*excerptSession{}
		}
		s = &excerptSession{unfinished: map[*tape.Call]bool{}, asked: map[*tape.Call]bool{}, awaitRetry: map[int][]tape.Part{}, inFlight: map[int]bool{}}
		e.sessions[recorded] = s
	}
	return s
}

func (e *Excerpt) line(line *tape.Line, parts []tape.Part) error {
	if line.From == "" || (line.From == tape.Stderr && e.StderrFrom > 0 && line.Number >= e.StderrFrom) {
		e.ready = append(e.ready, tape.Part{Line: line})
		return nil
	}
	s := e.sessionOf(line.Session)
	for _, part := range parts {
		switch {
		case part.Role == tape.Request && line.From == tape.Client:
			s.inFlight[part.Call.N] = true
		case s.unfinished[part.Call], part.Role == tape.Notification && part.Call == nil && (s.lastKept || line.From == tape.Client):
			e.ready = append(e.ready, part)
		}
	}
	return nil
}

func (e *Excerpt) call(call *tape.Call, selected bool) error {
	s := e.sessionOf(call.Session)
	if call.From == tape.Server && s.inFlight[call.Parent] {
		s.asked[call] = selected
		return nil
	}
	delete(s.inFlight, call.N)
	kept := selected || mcp.IsHandshake(call.Method)
	switch {
	case call.From == tape.Client:
		s.lastKept = kept
	case call.Parent == 0:
		kept = kept || s.lastKept
	case s.unfinished[call]:
		delete(s.unfinished, call) // it has been written with its parent
		return nil
	}
	earlier := s.awaitRetry[call.Parent]
	delete(s.awaitRetry, call.Parent)
	if !kept && call.Related == nil && call.Status != tape.InputRequired {
		return nil
	}
	parts, err := e.partsOf(s, call, selected, kept)
	switch {
	case kept:
		e.ready = append(append(e.ready, earlier...), parts...)
		// Unless an edit has given it an answer, in place of any that comes late.
		if (call.Status == tape.Cancelled || call.Status == tape.Open) && (len(parts) < 2 || parts[1].Role != tape.Answer) {
			s.unfinished[call] = true
		}
	case call.Status == tape.InputRequired:
		s.awaitRetry[call.N] = append(earlier, parts...)
	}
	return err
}

// partsOf returns a call's messages. If the call is not kept, those of the
// server's requests that were selected for themselves are made ready.
func (e *Excerpt) partsOf(s *excerptSession, call *tape.Call, selected, kept bool) ([]tape.Part, error) {
	parts, err := e.halves(call, selected)
	for _, part := range call.Related {
		if err != nil {
			break
		}
		if part.Role != tape.Request {
			parts = append(parts, part)
			continue
		}
		var halves []tape.Part
		halves, err = e.halves(part.Call, s.asked[part.Call])
		if parts = append(parts, halves...); !kept && s.asked[part.Call] {
			e.ready = append(e.ready, halves...)
		}
		if delete(s.asked, part.Call); kept && !part.Call.Ended() {
			s.unfinished[part.Call] = true
		}
	}
	return parts, err
}

func (e *Excerpt) halves(call *tape.Call, selected bool) (_ []tape.Part, err error) {
	request, answer := call.Request, call.Answer
	if selected && e.Edit != nil {
		if request.Msg, answer.Msg, err = e.Edit.Edit(call); err != nil {
			return nil, fmt.Errorf("call %d: %w", call.N, err)
		}
		if answer.Line == nil && answer.Msg != nil {
			answer.Line = tape.NewLine(call.Session, call.Time, map[tape.Side]tape.Side{tape.Client: tape.Server, tape.Server: tape.Client}[call.From], answer.Msg)
			answer.Line.Number, answer.Role = request.Line.Number, tape.Answer
		}
	}
	return slices.DeleteFunc([]tape.Part{request, answer}, func(part tape.Part) bool { return part.Line == nil }), nil
}

func (e *Excerpt) flush() error {
	slices.SortStableFunc(e.ready, func(a, b tape.Part) int { return a.Line.Number - b.Line.Number })
	for line := range LinesOf(e.ready) {
		if err := e.Write(line); err != nil {
			return err
		}
		if line.End != nil {
			delete(e.sessions, line.Session)
		}
	}
	clear(e.ready)
	e.ready = e.ready[:0]
	return nil
}

// LinesOf yields a line for each run of parts that share one, holding just their messages.
func LinesOf(parts []tape.Part) iter.Seq[*tape.Line] {
	return func(yield func(*tape.Line) bool) {
		for start, end := 0, 0; start < len(parts); start = end {
			for end < len(parts) && parts[end].Line == parts[start].Line {
				end++
			}
			if !yield(lineOf(parts[start:end])) {
				return
			}
		}
	}
}

func lineOf(parts []tape.Part) *tape.Line {
	line := parts[0].Line
	if line.Msg == nil || parts[0].Msg == nil {
		return line
	}
	if line.Msg[0] != '[' {
		if bytes.Equal(parts[0].Msg, line.Msg) {
			return line
		}
		return line.WithMsg(parts[0].Msg)
	}
	messages := make([][]byte, len(parts))
	for i, part := range parts {
		messages[i] = part.Msg
	}
	if sorted := func(list [][]byte) [][]byte { return slices.SortedFunc(slices.Values(list), bytes.Compare) }; slices.EqualFunc(sorted(messages), sorted(rawjson.Elements(line.Msg)), bytes.Equal) {
		return line
	}
	return line.WithMsg(mcp.NewBatch(messages))
}

// Lines reads sources as lines: all of them, or an excerpt if the input has a selection.
func (in *Input) Lines(sources []Source, write func(*tape.Line) error) error {
	if in.Select != nil {
		return in.Read(sources, (&Excerpt{Write: write}).Handler())
	}
	for _, source := range sources {
		f, err := in.Open(source)
		if err != nil {
			return err
		}
		err = f.Lines(write)
		if f.Close(); err != nil {
			return err
		}
	}
	return nil
}
