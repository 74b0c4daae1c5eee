package drive

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A Rerecording holds a new tape against the old one that it is to replace.
type Rerecording struct {
	old, fresh *input.Tape
	// counterpart has the old call for each new call that repeats one.
	counterpart map[*tape.Call]*tape.Call
}

// NewRerecording pairs the calls of the two tapes: first those with equal
// params, then the others by label and order, since a carried id changes params.
func NewRerecording(old, fresh *input.Tape) *Rerecording {
	r := &Rerecording{old: old, fresh: fresh, counterpart: map[*tape.Call]*tape.Call{}}
	r.pairBy(func(call *tape.Call) string { return fmt.Sprint(call.Label, " ", rawjson.Hash(call.Params)) })
	r.pairBy(func(call *tape.Call) string { return call.Label })
	return r
}

func (r *Rerecording) pairBy(keyOf func(*tape.Call) string) {
	waiting := map[string][]*tape.Call{}
	for _, call := range r.Dropped() {
		key := keyOf(call)
		waiting[key] = append(waiting[key], call)
	}
	for _, call := range workOf(r.fresh) {
		key := keyOf(call)
		if r.counterpart[call] == nil && len(waiting[key]) > 0 {
			r.counterpart[call] = waiting[key][0]
			waiting[key] = waiting[key][1:]
		}
	}
}

// workOf returns the client's calls, without those whose number may differ between two good runs.
func workOf(t *input.Tape) []*tape.Call {
	var calls []*tape.Call
	for _, session := range t.Sessions {
		for _, call := range session.Calls {
			isIncidental := mcp.IsHandshake(call.Method) || mcp.IsPendingPoll(call.Method, call.Result)
			isStrayAnswer := call.Request.Line == nil
			if call.From == tape.Client && !isIncidental && !isStrayAnswer {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// SharesCalls reports whether the new tape repeats any call of the old one.
func (r *Rerecording) SharesCalls() bool { return len(r.counterpart) > 0 }

// Dropped returns the old calls that the new tape does not repeat.
func (r *Rerecording) Dropped() []*tape.Call {
	repeated := map[*tape.Call]bool{}
	for _, old := range r.counterpart {
		repeated[old] = true
	}
	return slices.DeleteFunc(workOf(r.old), func(call *tape.Call) bool { return repeated[call] })
}

// BecameErrors returns the new calls that failed where the old ones did not.
func (r *Rerecording) BecameErrors() []*tape.Call {
	var calls []*tape.Call
	for _, call := range workOf(r.fresh) {
		if old := r.counterpart[call]; old != nil && call.Status.IsError() && !old.Status.IsError() {
			calls = append(calls, call)
		}
	}
	return calls
}

// Unhidden returns the new calls whose results have fewer placeholders than the old ones.
func (r *Rerecording) Unhidden() []*tape.Call {
	return slices.DeleteFunc(workOf(r.fresh), func(call *tape.Call) bool {
		old := r.counterpart[call]
		return old == nil || call.Status != tape.OK || len(labelsIn(call.Result)) >= len(labelsIn(old.Result))
	})
}

// Refusal says which call the server turned away, or is nil. A refusal that the old tape has too is meant.
func (r *Rerecording) Refusal() error {
	meant := map[refusal]bool{}
	for _, old := range refusedHandshakes(r.old) {
		meant[old] = true
	}
	for _, fresh := range refusedHandshakes(r.fresh) {
		if !meant[fresh] {
			return fresh
		}
	}
	for _, call := range workOf(r.fresh) {
		status := RefusalStatus(call)
		old := r.counterpart[call]
		if status != 0 && (old == nil || RefusalStatus(old) != status) {
			return refusal{call.Label, status}
		}
	}
	return nil
}

// A refusal is a call that the server turned away.
type refusal struct {
	label  string
	status int
}

func (r refusal) Error() string {
	return fmt.Sprintf("the server answered %s with HTTP %d %s", r.label, r.status, http.StatusText(r.status))
}

// refusedHandshakes skips the sessions that initialize opened in the end: an older server may fail a probe in any way.
func refusedHandshakes(t *input.Tape) []refusal {
	initializes := func(call *tape.Call) bool { return call.Method == mcp.Initialize && call.Status == tape.OK }
	var refusals []refusal
	for _, session := range t.Sessions {
		if slices.ContainsFunc(session.Calls, initializes) {
			continue
		}
		for _, call := range session.Calls {
			if status := RefusalStatus(call); status != 0 && mcp.IsHandshake(call.Method) {
				refusals = append(refusals, refusal{call.Label, status})
			}
		}
	}
	return refusals
}

// RefusalStatus returns the HTTP status with which the server turned a call away: 401, 429 or 5xx. Otherwise it is 0.
func RefusalStatus(call *tape.Call) int {
	line := call.Answer.Line
	if line == nil || line.HTTP == nil {
		return 0
	}
	status := line.HTTP.Status
	if status == http.StatusUnauthorized || status == http.StatusTooManyRequests || status >= 500 {
		return status
	}
	return 0
}

// Lines returns the new tape, where each session has the rules of the old
// sessions whose place it takes. With keepName it has their name too.
func (r *Rerecording) Lines(keepName bool) []*tape.Line {
	predecessors := r.predecessors()
	r.pairOtherSessions(predecessors)
	ownRules := map[*tape.Session][]*tape.Line{}
	for _, session := range r.fresh.Sessions {
		ownRules[session.Session] = session.Rules
	}
	var lines []*tape.Line
	for _, line := range r.fresh.Lines {
		from := predecessors[line.Session]
		if line.Header == nil || len(from) == 0 {
			lines = append(lines, line)
			continue
		}
		header := line
		if old := from[0].Header; keepName && old != nil && old.Name != "" {
			header = line.WithRaw(rawjson.Set(line.Raw, rawjson.Quote(old.Name), "name"))
		}
		lines = append(lines, header)
		for _, rule := range missingRules(ownRules[line.Session], from) {
			lines = append(lines, &tape.Line{Time: line.Time, Session: line.Session, Rule: rule})
		}
	}
	return lines
}

// predecessors returns, for each new session, the old sessions whose calls it repeats.
func (r *Rerecording) predecessors() map[*tape.Session][]*input.Session {
	oldSessions := map[*tape.Session]*input.Session{}
	for _, session := range r.old.Sessions {
		oldSessions[session.Session] = session
	}
	found := map[*tape.Session][]*input.Session{}
	seen := map[[2]*tape.Session]bool{}
	for _, call := range workOf(r.fresh) {
		old := r.counterpart[call]
		if old == nil {
			continue
		}
		if pair := [2]*tape.Session{call.Session, old.Session}; !seen[pair] {
			seen[pair] = true
			found[call.Session] = append(found[call.Session], oldSessions[old.Session])
		}
	}
	return found
}

// pairOtherSessions adds, by their order, the sessions that no call links, such as those with only a handshake.
func (r *Rerecording) pairOtherSessions(predecessors map[*tape.Session][]*input.Session) {
	isPaired := map[*input.Session]bool{}
	for _, sessions := range predecessors {
		for _, old := range sessions {
			isPaired[old] = true
		}
	}
	left := slices.DeleteFunc(r.old.Working(), func(old *input.Session) bool { return isPaired[old] })
	for _, session := range r.fresh.Sessions {
		if len(predecessors[session.Session]) == 0 && len(left) > 0 {
			predecessors[session.Session] = left[:1]
			left = left[1:]
		}
	}
}

func missingRules(own []*tape.Line, from []*input.Session) []*tape.Rule {
	has := map[tape.Rule]bool{}
	for _, line := range own {
		has[*line.Rule] = true
	}
	var missing []*tape.Rule
	for _, session := range from {
		for _, line := range session.Rules {
			if !has[*line.Rule] {
				has[*line.Rule] = true
				missing = append(missing, line.Rule)
			}
		}
	}
	return missing
}
