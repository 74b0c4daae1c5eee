package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A Tape is a whole tape in memory, for the commands that act on it more than once.
type Tape struct {
	Source
	Lines    []*tape.Line
	Sessions []*Session
}

// A Session is one session of a Tape.
type Session struct {
	*tape.Session
	// File is what messages call the tape.
	File  string
	Rules []*tape.Line
	// Lines are all of the session's, in the order of the file.
	Lines []*tape.Line
	// Parts are the messages in the order that they were sent.
	Parts []tape.Part
	// Calls are the calls that passed the selection, in the same order.
	Calls []*tape.Call

	activity mcp.Activity
}

// Load reads a whole tape.
func (in *Input) Load(source Source) (*Tape, error) {
	loader := NewLoader(source)
	err := in.Read([]Source{source}, loader.Handler())
	return loader.Tape(), err
}

// A Loader builds a Tape from what its Handler is told.
type Loader struct {
	tape     Tape
	sessions map[*tape.Session]*Session
}

// NewLoader returns a Loader for source.
func NewLoader(source Source) *Loader {
	return &Loader{tape: Tape{Source: source}, sessions: map[*tape.Session]*Session{}}
}

// Handler returns the handler to read with.
func (l *Loader) Handler() Handler {
	return Handler{KeepRelated: true, Line: l.addLine, Call: func(call *tape.Call) error {
		session := l.sessions[call.Session]
		session.Calls = append(session.Calls, call)
		return nil
	}}
}

func (l *Loader) addLine(line *tape.Line, parts []tape.Part) error {
	l.tape.Lines = append(l.tape.Lines, line)
	if line.Session == nil {
		return nil
	}
	session := l.sessions[line.Session]
	if session == nil {
		session = &Session{Session: line.Session, File: l.tape.Name}
		l.sessions[line.Session] = session
		l.tape.Sessions = append(l.tape.Sessions, session)
	}
	session.Lines = append(session.Lines, line)
	if line.Rule != nil {
		session.Rules = append(session.Rules, line)
	}
	session.Parts = append(session.Parts, parts...)
	for _, part := range parts {
		if part.Role == tape.Request {
			session.activity.Note(part.Call.Method)
		}
	}
	return nil
}

// Tape returns what was loaded.
func (l *Loader) Tape() *Tape {
	for _, s := range l.tape.Sessions {
		slices.SortFunc(s.Calls, func(a, b *tape.Call) int { return a.N - b.N })
		if !slices.ContainsFunc(s.Parts, func(part tape.Part) bool { return part.Line.Time.IsZero() }) {
			slices.SortStableFunc(s.Parts, func(a, b tape.Part) int { return a.Line.Time.Compare(b.Line.Time) })
			slices.SortStableFunc(s.Calls, func(a, b *tape.Call) int { return a.Time.Compare(b.Time) })
		}
	}
	return &l.tape
}

// Working returns the sessions that have selected calls to send, without those
// that hold only a server/discover probe if there are others.
func (t *Tape) Working() []*Session {
	var withCalls []*Session
	for _, s := range t.Sessions {
		if len(s.Calls) > 0 && s.activity != (mcp.Activity{}) {
			withCalls = append(withCalls, s)
		}
	}
	return slices.Collect(mcp.SkipProbes(withCalls, func(s *Session) mcp.Activity { return s.activity }))
}

// IsOnlyRules reports whether the file is one for --rules.
func (t *Tape) IsOnlyRules() bool {
	return len(t.Lines) > 0 && !slices.ContainsFunc(t.Lines, func(line *tape.Line) bool { return line.Rule == nil })
}

// Cwd returns the directory that the session was recorded in, or "".
func Cwd(session *tape.Session) string {
	if session.Header == nil {
		return ""
	}
	return session.Header.Cwd
}

// SpanOf returns when a call started and ended, in microseconds, or as line numbers if it has no time.
// A call without an answer never ends.
func SpanOf(call *tape.Call) (start, end int64) {
	first := cmp.Or(call.Request.Line, call.Answer.Line)
	position := func(line *tape.Line) int64 {
		if first.Time.IsZero() {
			return int64(line.Number)
		}
		return line.Time.UnixMicro()
	}
	if call.Answer.Line == nil {
		return position(first), math.MaxInt64
	}
	return position(first), position(call.Answer.Line)
}

// Omitted returns the half of a call whose payload the recorder left out, or nil.
func Omitted(call *tape.Call) *tape.Line {
	for _, line := range []*tape.Line{call.Request.Line, call.Answer.Line} {
		if line != nil && line.Omitted != "" {
			return line
		}
	}
	return nil
}

// OmittedError says why a line cannot be played or compared.
func OmittedError(file string, line *tape.Line) error {
	err := fmt.Errorf("this recording shows timings but cannot be replayed or checked: it lacks %s", line.Omitted)
	return &tape.Error{File: file, Line: line.Number, Err: err}
}
