package agent

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/tape"
)

// NoRecorder is the reason, and NoRecorderHint the cure, for a run that nothing joined.
const (
	NoRecorder     = "no server was started through mcptape record"
	NoRecorderHint = "the agent must start each as: mcptape record --name NAME -- SERVER"
)

// A judge fills a report.
type judge struct {
	*Test
	report *Report
	hider  func() *compare.Hider
	// known has the problems that are only counted when they come again.
	known   map[string]*Problem
	isNoted map[string]bool
	// byLabel has the first recorded call by its server and label, and by its label alone.
	byLabel map[[2]string]int
}

// Judge returns the verdict on a test that has finished. CommandFailure says how the agent failed, or is "".
func (t *Test) Judge(commandFailure string) (*Report, error) {
	j := &judge{Test: t, hider: sync.OnceValue(t.newHider), known: map[string]*Problem{}, isNoted: map[string]bool{}}
	j.report = &Report{Tape: t.Name, Mode: t.Mode, Problems: []*Problem{}, Notes: []string{}}
	t.mu.Lock()
	uses, notes := slices.Clone(t.unusual), slices.Clone(t.notes)
	early := slices.Clone(t.progress.early)
	t.mu.Unlock()

	failures := t.Failures()
	for _, failure := range failures {
		j.add(&Problem{Kind: ServerFailed, Server: failure.Server, Message: j.hide(failure.Why)})
	}
	if len(failures) == 0 && len(t.Servers()) == 0 {
		j.add(&Problem{Kind: ServerFailed, Message: NoRecorder + "; " + NoRecorderHint})
	}
	if err := j.judgeRealServers(); err != nil {
		return nil, err
	}
	j.judgeUses(uses)
	j.judgeOrder(early, uses)
	if err := j.judgeUnused(); err != nil {
		return nil, err
	}
	for _, fault := range t.Replay.Faults {
		if fault.Struck() == 0 {
			j.add(&Problem{Kind: IdleFault, Message: j.hide(fmt.Sprintf("'%s': %s", fault, fault.WhyIdle()))})
		}
	}
	if commandFailure != "" {
		j.add(&Problem{Kind: CommandFailed, Message: commandFailure})
	}
	for _, note := range notes {
		j.note("%s", j.hide(note))
	}
	j.report.Passed = len(j.report.Problems) == 0
	return j.report, nil
}

// add lists a problem, or counts it if it is listed.
func (j *judge) add(p *Problem) {
	key := fmt.Sprint(p.Kind, p.Server, p.Message, p.Call.key(), p.Recorded.key())
	if j.known[key] == nil {
		j.known[key] = p
		j.report.Problems = append(j.report.Problems, p)
	}
	j.known[key].Times++
}

// note adds a note to the report, once.
func (j *judge) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !j.isNoted[note] {
		j.isNoted[note] = true
		j.report.Notes = append(j.report.Notes, note)
	}
}

// judgeRealServers finds those that were down. An agent may swallow that, and the tape would hold nothing.
func (j *judge) judgeRealServers() error {
	fresh, err := j.realTraffic()
	if err != nil {
		return err
	}
	wasNeeded, hasAnswered := map[string]bool{}, map[string]bool{}
	isAnswered := func(call *tape.Call) bool {
		return call.Result != nil || (call.Answer.Msg != nil && !mcp.IsHandshake(call.Method))
	}
	for _, session := range fresh.Sessions {
		// A server may die before its recorder has read the first request.
		if end := session.Lines[len(session.Lines)-1].End; len(session.Calls) > 0 || (end != nil && end.IsCrash()) {
			wasNeeded[session.Name()] = true
		}
		if slices.ContainsFunc(session.Calls, isAnswered) {
			hasAnswered[session.Name()] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wasNeeded)) {
		if !hasAnswered[name] {
			j.add(&Problem{Kind: ServerFailed, Server: name, Message: "the real server answered no request, so it seems to be down"})
		}
	}
	return nil
}

func (j *judge) judgeUses(uses []use) {
	for _, u := range uses {
		switch {
		case u.Outcome == replay.Repeated && u.Request.Method == mcp.CallTool && !j.AllowRepeats:
			const message = "it was made more often than recorded"
			j.add(&Problem{Kind: Repeated, Server: u.server, Message: message, Call: j.live(u), Recorded: j.onTape(u.Recorded)})
		case u.isForwarded() && u.after > 0:
			j.note("the real %s did not get the calls that the tape answered; if they change its answers, use --record all", u.server)
		case u.Outcome != replay.Missed:
		case u.Request != nil && mcp.IsHousekeeping(u.Request.Method):
			j.note("%s: %s could not be replayed, which does not count", u.server, u.Request.Label)
		default:
			j.add(j.missOf(u))
		}
	}
}

func (j *judge) missOf(u use) *Problem {
	p := &Problem{Kind: Missed, Server: u.server, Call: j.live(u)}
	switch {
	case u.Recorded != 0:
		p.Message = "these params are not on the tape"
		p.Recorded = j.onTape(u.Recorded)
		p.Details = compare.Details(u.Changes, j.hide)
	case u.NearestLabel != "":
		p.Message = "the tape has no such call to this server"
		p.Recorded = j.onTape(j.nearestByLabel(u))
	default:
		p.Message = j.hide(u.Why)
	}
	return p
}

// nearestByLabel returns the number of the same call to another server, or else of one with a similar label.
func (j *judge) nearestByLabel(u use) int {
	if j.byLabel == nil {
		j.byLabel = map[[2]string]int{}
		for _, n := range slices.Backward(slices.Sorted(maps.Keys(j.recorded))) {
			call := j.recorded[n]
			j.byLabel[[2]string{call.Session.Name(), call.Label}] = n
			j.byLabel[[2]string{"", call.Label}] = n
		}
	}
	if n := j.byLabel[[2]string{"", u.Request.Label}]; n != 0 {
		return n
	}
	return j.byLabel[[2]string{u.server, u.NearestLabel}]
}

// judgeOrder reports the calls that came too early. Without --ordered that matters only if an equal call is to be
// added: the early one may then be the new one, and has been given the answer of a later one.
func (j *judge) judgeOrder(early [][2]*tape.Call, uses []use) {
	isAdded := map[[2]string]bool{}
	for _, u := range uses {
		if u.Outcome == replay.ForwardedRepeat {
			isAdded[[2]string{u.server, u.Request.Label}] = true
		}
	}
	for _, calls := range early {
		server := calls[0].Session.Name()
		p := &Problem{Kind: OutOfOrder, Server: server, Message: "it was made before a call that comes first on the tape"}
		if isAdded[[2]string{server, calls[0].Label}] {
			j.note("--record new cannot tell which of equal calls is the new one; use --record all")
		} else if !j.Ordered {
			continue
		}
		p.Call = j.onTape(calls[0].N)
		p.Recorded = j.onTape(calls[1].N)
		j.add(p)
	}
}

func (j *judge) judgeUnused() error {
	j.loading.Lock()
	defer j.loading.Unlock()
	var unused, notRetried []int
	for _, server := range j.servers {
		notMade, attempted, err := server.Unplayed()
		if err != nil {
			return err
		}
		unused = append(unused, notMade...)
		notRetried = append(notRetried, attempted...)
	}
	slices.Sort(unused)
	slices.Sort(notRetried)
	for _, n := range notRetried {
		j.note("only a fault answered %s", j.onTape(n))
	}
	for _, n := range slices.Sorted(maps.Keys(j.recorded)) {
		if call := j.recorded[n]; call.Method == mcp.CallTool {
			j.report.toolCalls = append(j.report.toolCalls, call)
		}
	}
	j.report.unused = len(unused)
	if j.AllowUnused {
		return nil
	}
	for _, n := range unused {
		recorded := j.onTape(n)
		j.add(&Problem{Kind: Unused, Server: recorded.Server, Message: "this recorded tool call was not made", Recorded: recorded})
	}
	return nil
}
