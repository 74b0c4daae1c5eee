// Package lint finds what in a session breaks the protocol or will upset a client.
package lint

import (
	"fmt"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

type linter struct {
	in     *input.Input
	report func(Finding)
	// onFault, if set, takes the place of in, report and file: see Watcher.
	onFault func(Fault)
	file    *input.File
	part    tape.Part // the message being checked
	// isBeingRecorded means that the file's calls may still be answered.
	isBeingRecorded bool
	sessions        map[*tape.Session]*session
	// held buffers the findings about a call until it ends, which is when the selection is applied.
	held map[*tape.Call][]Finding
}

// A session is the state of one session, as of the current line.
type session struct {
	*linter
	recorded *tape.Session

	usedIDs      map[string]*tape.Call // nil once that call has ended
	lateProgress map[string]bool       // the tokens that may get progress after their call has ended
	// wasSelected has the calls that ended without an answer, by number, since one may still come.
	wasSelected map[int]bool
	// lastOutput is the server's last message, and lastExcerpt its start.
	lastOutput  tape.Part
	lastExcerpt []byte
	// sentMalformed has the sides that have sent something that the other could not read.
	sentMalformed map[tape.Side]bool
	// inPayload means that what is being checked is inside the message's params, result or error.
	inPayload bool
	handshake
	tools map[string]*tool
}

// Read gives report each finding in sources. With a selection, only those about the selected calls.
func Read(in *input.Input, sources []input.Source, report func(Finding)) error {
	l := &linter{
		in:     in,
		report: report,
		held:   map[*tape.Call][]Finding{},
	}
	return in.Read(sources, input.Handler{
		File:    l.startFile,
		Line:    l.addLine,
		Call:    l.endCall,
		Dropped: l.dropCall,
	})
}

func (l *linter) startFile(f *input.File) {
	l.file = f
	l.isBeingRecorded = f.Path != "" && fsutil.InUse(f.Path)
	l.sessions = map[*tape.Session]*session{}
}

func (l *linter) sessionOf(recorded *tape.Session) *session {
	if s := l.sessions[recorded]; s != nil {
		return s
	}
	s := &session{
		linter:        l,
		recorded:      recorded,
		usedIDs:       map[string]*tape.Call{},
		lateProgress:  map[string]bool{},
		sentMalformed: map[tape.Side]bool{},
		wasSelected:   map[int]bool{},
		tools:         map[string]*tool{},
	}
	l.sessions[recorded] = s
	return s
}

func (l *linter) addLine(line *tape.Line, parts []tape.Part) error {
	if line.Session != nil {
		l.sessionOf(line.Session).checkLine(line, parts)
	}
	return nil
}

func (s *session) checkLine(line *tape.Line, parts []tape.Part) {
	s.part = tape.Part{Line: line}
	s.checkFraming(line, parts)

	isHTTPError := line.HTTP != nil && line.HTTP.Status >= 400
	for _, part := range parts {
		// The body of an HTTP error need not be a message.
		if part.Msg == nil || (isHTTPError && part.Role == tape.Malformed) {
			continue
		}
		s.part = part
		s.checkMessage(mcp.Parse(part.Msg))
		if line.From == tape.Server {
			s.lastOutput = part
			s.lastExcerpt = append(s.lastExcerpt[:0], excerptOf(part.Msg)...)
		}
	}
}

func (l *linter) endCall(call *tape.Call) error {
	s := l.sessions[call.Session]
	s.release(call)
	if call.Status == tape.NoAnswer && !mcp.IsProbe(call.Method) && !l.isBeingRecorded {
		r := unanswered
		if call.From == tape.Server {
			r.severity = Warning // a client may leave at any time
		}
		s.part = call.Request
		s.found(r, "%s (id %s) was never answered", call.Label, call.ID)
	}
	for _, finding := range l.held[call] {
		l.report(finding)
	}
	s.noteSelection(call, true)
	return nil
}

// dropCall discards the findings about a call that was not selected.
func (l *linter) dropCall(call *tape.Call) error {
	s := l.sessions[call.Session]
	s.release(call)
	s.noteSelection(call, false)
	return nil
}

// noteSelection stops holding the findings about a call, once the selection has been applied to it.
func (s *session) noteSelection(call *tape.Call, selected bool) {
	delete(s.held, call)
	if s.in.Select != nil && call.Answer.Line == nil {
		s.wasSelected[call.N] = selected
	}
}

// found reports a finding about the current message.
func (s *session) found(r rule, format string, args ...any) { s.foundQuoting(r, "", format, args...) }

// foundQuoting is found with the start of the line after the message.
func (s *session) foundQuoting(r rule, excerpt, format string, args ...any) {
	const maxWidth = 300
	if r.name == malformed.name {
		s.sentMalformed[s.part.Line.From] = true
	}
	message := fmt.Sprintf(format, args...)
	if s.onFault != nil {
		s.noteFault(r, format, message)
		return
	}
	if excerpt != "" {
		message += ": " + excerpt
	}
	finding := Finding{
		File:     s.file.Name,
		Line:     s.part.Line.Number,
		Session:  s.recorded.ID,
		Severity: r.severity,
		Rule:     r.name,
		Message:  term.Clip(message, maxWidth),
		Cure:     r.cure,
	}
	if s.in.Select == nil {
		s.report(finding)
		return
	}
	call := s.part.Call
	if call == nil {
		return
	}
	selected, isDecided := s.wasSelected[call.N]
	if !isDecided {
		s.held[call] = append(s.held[call], finding)
	} else if selected {
		s.report(finding)
	}
}

// isWhole is false for lines that grep picked out of a tape. There, a missing message is not a fault.
func (s *session) isWhole() bool {
	return s.recorded.Header != nil || s.sawInitialize || s.onFault != nil
}

// isSessionless reports whether the current message is HTTP without a session id, which any client may have sent.
func (s *session) isSessionless() bool {
	if http := s.part.Line.HTTP; http != nil {
		return http.Headers["mcp-session-id"] == ""
	}
	return s.recorded.Header != nil && s.recorded.Header.Transport == "http"
}
