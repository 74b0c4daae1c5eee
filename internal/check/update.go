package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// An acceptor decides, call by call, which changed answers of a run may go on the tape.
type acceptor struct {
	setback *setback
	// withCutReply has the number of each call during which a recorded reply was kept from the server.
	withCutReply map[int]bool
	afterCut     bool
	// firstDead is the first call so far that no longer reaches its tool.
	firstDead *Verdict
	// keptLists has the methods of the lists that are the only proof that a dead call once reached its tool.
	keptLists map[string]bool
}

// accept turns each changed answer into an edit of the tape, or says why it is kept.
func (s *Session) accept(setback *setback) error {
	a := acceptor{setback: setback, withCutReply: map[int]bool{}, keptLists: map[string]bool{}}
	for _, result := range s.run.Results {
		if result.Problem == drive.CutReply {
			a.withCutReply[result.Recorded.Parent] = true
		}
	}
	dead := s.deadCalls()
	for _, d := range dead {
		if d.recorded.Status.IsError() {
			a.keptLists[drive.ListMethods[d.recorded.Method]] = true
		}
	}
	edits := map[*tape.Call]edit{}
	for i, v := range s.Calls {
		a.afterCut = a.afterCut || v.result.Problem.IsCut()
		if len(v.changes) == 0 {
			continue
		}
		if d := dead[v]; d != nil && setback == nil {
			s.refuse(v, d)
			a.firstDead = cmp.Or(a.firstDead, v)
			continue
		}
		if objection := a.objectionTo(v, i); objection != "" {
			v.addHint("%s", objection)
			continue
		}
		e, err := newEdit(v.result, v.acceptable, s.run.hider)
		if err != nil {
			return err
		}
		maps.Copy(edits, editsOf(v.result, e))
		v.markUpdated()
	}
	if setback != nil {
		s.Hints = append(s.Hints, setback.why+"; the recorded answers from there on were kept")
	}
	s.updated = updatedLines(s.recorded.Parts, edits)
	return nil
}

// refuse puts the cure for a dead call in the place of any guess at why its answer changed.
func (s *Session) refuse(v *Verdict, d *deadCall) {
	v.Hints = nil
	v.Follows = 0
	for _, hint := range d.hints(s.tape.Path) {
		v.addHint("%s", s.run.hider.Text(hint))
	}
}

// objectionTo returns why the changed answer at an index of the run says nothing about the server, or "".
func (a acceptor) objectionTo(v *Verdict, index int) string {
	recorded, live := v.result.Recorded, v.result.Live
	becameError := live.Status.IsError() && !recorded.Status.IsError()
	hadBadRequest := v.Follows != 0 || len(v.result.Unfilled) > 0
	switch {
	case a.setback != nil && (index >= a.setback.index || becameError):
		return "the recorded answer was kept, since " + a.setback.why
	case becameError && hadBadRequest:
		return "this error was not accepted, since the request was at fault"
	case a.withCutReply[recorded.N], becameError && a.afterCut:
		return "the recorded answer was kept, since a message that was cut short did not reach the server"
	case fromServer(live).Line == nil:
		return "the recorded answer was kept, since the call ended without an answer"
	case becameError && a.firstDead != nil:
		const objection = "this success became an error, which was not accepted, since call %d had no effect"
		return fmt.Sprintf(objection, a.firstDead.Call)
	case a.keptLists[recorded.Method]:
		return "the recorded list was kept, until the calls that no longer fit it are edited"
	}
	return objectionToList(v.result)
}

func (v *Verdict) markUpdated() {
	v.Outcome = Updated
	v.Hints = nil
	v.Follows = 0
	v.BecameError = v.result.Live.Status.IsError() && !v.result.Recorded.Status.IsError()
	if v.BecameError {
		v.addHint("call %d, %s, was a success and became an error, which the tape expects from now on", v.Call, v.Label)
	}
	looksHidden := func(change compare.Change) bool {
		return change.New != compare.Absent && subst.HasPlaceholder(rawjson.Encode(change.New))
	}
	if slices.ContainsFunc(v.changes, looksHidden) {
		v.addHint("the server's own text looks like a placeholder, which on the tape matches any value")
	}
}

// fromServer returns the half of a call that the server sent.
func fromServer(call *tape.Call) tape.Part {
	if call.From == tape.Server {
		return call.Request
	}
	return call.Answer
}

// An edit is a live message as it may stand on the tape.
type edit struct {
	msg []byte
	// cut means that it keeps a recorded cursor or id that another recorder had cut short.
	cut bool
	// http is the response that held it, with its secrets hidden. It is nil over stdio.
	http *tape.HTTP
}

func newEdit(result *drive.Result, acceptable *tape.Call, hider *compare.Hider) (edit, error) {
	recorded, live := messageOf(result.Recorded), messageOf(result.Live)
	payloads := map[string][]byte{"params": acceptable.Params, "result": acceptable.Result, "error": acceptable.Error}
	for field, payload := range payloads {
		if payload != nil {
			live = rawjson.Replace(live, payload, field)
		}
	}
	msg, err := hider.Replacement(recorded, result.Table.Inverse().Message(live))
	if err != nil {
		return edit{}, err
	}
	// The rest of the tape refers to these, so they come after redaction, which might hide them.
	msg = rawjson.Set(msg, rawjson.Get(recorded, "id"), "id")
	msg = subst.KeepOpaque(recorded, msg)

	e := edit{msg: msg, cut: subst.CountCut(msg) > subst.CountCut(live)}
	if response := fromServer(result.Live).Line.HTTP; response != nil {
		e.http = &tape.HTTP{Status: response.Status, Headers: map[string]string{}}
		for name, value := range response.Headers {
			e.http.Headers[name] = hider.Text(value)
		}
		if fromServer(result.Live).Msg == nil {
			e.http.Headers["content-type"] = "application/json"
		}
	}
	return e, nil
}

// messageOf returns what the server sent for a call, as a message with the call's id. An
// HTTP error may have come with a null id, with none, or with no message at all.
func messageOf(call *tape.Call) []byte {
	msg := fromServer(call).Msg
	if msg == nil {
		msg = rawjson.Set([]byte(`{"jsonrpc":"2.0","id":null}`), call.Error, "error")
	}
	if mcp.IDKey(rawjson.Get(msg, "id")) != mcp.IDKey(call.ID) {
		msg = rawjson.Set(msg, call.ID, "id")
	}
	return msg
}
