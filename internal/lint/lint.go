package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"math/big"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

type linter struct {
	in       *input.Input
	report   func(Finding)
	file     *input.File
	sessions map[*tape.Session]*session
	// held are the findings about calls that the selection has yet to judge.
	held map[*tape.Call][]Finding
}

// A session is what the lines so far have established.
type session struct {
	*linter
	recorded *tape.Session
	part     tape.Part // the one that is being looked at

	usedIDs         map[string]*tape.Call // nil once that call has ended
	cancelledTokens map[string]bool
	handshake
	tools map[string]*tool
}

// Read gives report each finding in sources. With a selection, only those about the selected calls.
func Read(in *input.Input, sources []input.Source, report func(Finding)) error {
	l := &linter{in: in, report: report, sessions: map[*tape.Session]*session{}, held: map[*tape.Call][]Finding{}}
	return in.Read(sources, input.Handler{
		File: func(f *input.File) { l.file = f }, Line: l.line, Call: l.ended,
		Dropped: func(call *tape.Call) error {
			l.sessions[call.Session].release(call)
			delete(l.held, call)
			return nil
		},
	})
}

func (s *session) found(r rule, format string, args ...any) {
	const longest = 300
	finding := Finding{s.file.Name, s.part.Line.Number, s.recorded.ID, r.severity, r.name, term.Clip(fmt.Sprintf(format, args...), longest), r.cure}
	if s.in.Select == nil {
		s.report(finding)
	} else if s.part.Call != nil {
		s.held[s.part.Call] = append(s.held[s.part.Call], finding)
	}
}

// isWhole is false for lines that were picked out of a tape, where nothing follows from what is missing.
func (s *session) isWhole() bool { return s.recorded.Header != nil || s.opened }

func (l *linter) line(line *tape.Line, parts []tape.Part) error {
	if line.Session == nil {
		return nil
	}
	s := l.sessions[line.Session]
	if s == nil {
		s = &session{linter: l, recorded: line.Session, usedIDs: map[string]*tape.Call{}, cancelledTokens: map[string]bool{}, tools: map[string]*tool{}}
		l.sessions[line.Session] = s
	}
	switch s.part = (tape.Part{Line: line}); {
	case line.Text != nil && line.From == tape.Server && line.HTTP == nil:
		s.found(strayStdout, "stdout has a line that is not JSON-RPC: %q", line.Text[:min(len(line.Text), 100)])
	case line.Text != nil && line.From != tape.Stderr && (line.HTTP == nil || line.HTTP.Status < 300 && line.HTTP.Status != 202):
		s.found(malformed, "the %s sent text that is not JSON: %q", line.From, line.Text[:min(len(line.Text), 100)])
	case bytes.HasPrefix(line.Msg, []byte("[")) && len(parts) == 0:
		s.found(malformed, "the batch is empty")
	case bytes.HasPrefix(line.Msg, []byte("[")) && s.version != "" && s.version != "2025-03-26":
		s.found(wrongEra, "a batch, which %s does not have", s.version)
	}
	for _, s.part = range parts {
		// The body of an HTTP refusal need not be a message.
		if s.part.Msg != nil && (line.HTTP == nil || line.HTTP.Status < 400 || s.part.Role != tape.Malformed) {
			s.message(mcp.Parse(s.part.Msg))
		}
	}
	return nil
}

func (s *session) message(m mcp.Message) {
	call, line := s.part.Call, s.part.Line
	if fault := faultIn(m); fault != "" && line.Omitted == "" {
		if m.Kind == mcp.Malformed && line.From == tape.Server && line.HTTP == nil && m.ID == nil && rawjson.Get(m.Raw, "jsonrpc") == nil {
			s.found(strayStdout, "stdout has a line that is not JSON-RPC: %.100s", m.Raw)
		} else {
			s.found(malformed, "%s", fault)
		}
	}
	switch {
	case m.Kind == mcp.Request:
		s.claimID(call)
	case m.Kind == mcp.Answer && call.Request.Line == nil && s.isWhole() && (m.Error == nil || (m.ID != nil && string(m.ID) != "null")):
		s.found(unknownAnswer, "the %s answers id %s, for which no request is waiting", line.From, m.ID)
	case m.Method == mcp.Progress && line.From == tape.Server && call == nil && s.isWhole() && !s.cancelledTokens[mcp.IDKey(rawjson.Get(m.Params, "progressToken"))]:
		s.found(strayProgress, "progress for the token %s, which no call in flight has", rawjson.Get(m.Params, "progressToken"))
	}
	if line.Omitted != "" {
		s.opaque = true
	}
	if !s.opaque {
		s.checkOpening(m)
		s.checkCapabilities(m)
		s.checkSchemas(m)
	}
}

func faultIn(m mcp.Message) string {
	_, isInteger := new(big.Int).SetString(string(m.ID), 10)
	_, hasCode := rawjson.Int(rawjson.Get(m.Error, "code"))
	switch {
	case m.Kind == mcp.Malformed:
		return "the message is no request, notification or answer"
	case rawjson.GetString(m.Raw, "jsonrpc") != "2.0":
		return `the message lacks "jsonrpc": "2.0"`
	case (m.Kind == mcp.Request || m.Result != nil) && !rawjson.IsString(m.ID) && !isInteger:
		return fmt.Sprintf("the id must be a string or an integer, not %s", cmp.Or(string(m.ID), "missing"))
	case m.Kind == mcp.Request && mcp.IsNotification(m.Method):
		return m.Method + " has an id"
	case m.Params != nil && !rawjson.IsObject(m.Params):
		return "params must be an object"
	case m.Result != nil && m.Error != nil:
		return "the answer has both a result and an error"
	case m.Result != nil && !rawjson.IsObject(m.Result):
		return "the result must be an object"
	case m.Error != nil && (!hasCode || !rawjson.IsString(rawjson.Get(m.Error, "message"))):
		return "an error needs an integer code and a message"
	}
	return ""
}

func idKey(call *tape.Call) string { return string(call.From) + mcp.IDKey(call.ID) }

// claimID allows what sessionless clients cannot avoid, and in the modern era an id whose call has ended.
func (s *session) claimID(call *tape.Call) {
	if s.isSessionless() {
		return
	}
	earlier, used := s.usedIDs[idKey(call)]
	if earlier != nil {
		s.found(reusedID, "id %s is still in use by %s", call.ID, earlier.Label)
	} else if used && !s.modern && !mcp.IsModern(call.Params) {
		s.found(reusedID, "id %s has been used before in this session", call.ID)
	}
	s.usedIDs[idKey(call)] = call
}

func (s *session) isSessionless() bool {
	if http := s.part.Line.HTTP; http != nil {
		return http.Headers["mcp-session-id"] == ""
	}
	return s.recorded.Header != nil && s.recorded.Header.Transport == "http"
}

func (s *session) release(call *tape.Call) {
	if s.usedIDs[idKey(call)] == call {
		s.usedIDs[idKey(call)] = nil
		if mcp.IsProbe(call.Method) {
			delete(s.usedIDs, idKey(call)) // a probe is no part of the session that follows
		}
	}
	// A task, and a call that was cancelled, may go on reporting.
	if call.Status == tape.Cancelled || rawjson.Get(call.Params, "task") != nil {
		s.cancelledTokens[mcp.IDKey(mcp.Meta(call.Params, "progressToken"))] = true
	}
}

func (l *linter) ended(call *tape.Call) error {
	s := l.sessions[call.Session]
	s.release(call)
	if call.Status == tape.NoAnswer && !mcp.IsProbe(call.Method) && !l.isBeingRecorded() {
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
	delete(l.held, call)
	return nil
}

func (l *linter) isBeingRecorded() bool { return l.file.Path != "" && fsutil.InUse(l.file.Path) }
