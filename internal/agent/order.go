package agent

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/tape"
)

// A progress is how far an agent has come among the recorded tool calls. One call comes
// before another if it had ended before that began, so calls that overlapped have no order.
type progress struct {
	made map[*tape.Call]bool
	// latest is, of the calls made, the one that starts last on the tape.
	latest      *tape.Call
	latestStart int64
	ahead       []*tape.Call // by their ends; the first few may have been made or passed since
	// early has the calls that were made too early, each with the first call that it overtook.
	early [][2]*tape.Call
}

func newProgress(recorded map[int]*tape.Call) *progress {
	isOther := func(call *tape.Call) bool { return call.Method != mcp.CallTool }
	calls := slices.DeleteFunc(slices.Collect(maps.Values(recorded)), isOther)
	slices.SortFunc(calls, func(a, b *tape.Call) int { return cmp.Or(cmp.Compare(endOf(a), endOf(b)), a.N-b.N) })
	return &progress{made: map[*tape.Call]bool{}, latestStart: math.MinInt64, ahead: calls}
}

func endOf(call *tape.Call) int64 {
	_, end := input.SpanOf(call)
	return end
}

func (p *progress) hasPassed(call *tape.Call) bool { return endOf(call) < p.latestStart }

// add notes that a recorded tool call was made.
func (p *progress) add(call *tape.Call) {
	p.made[call] = true
	isKnownEarly := len(p.early) > 0 && p.early[len(p.early)-1][0] == p.latest
	switch start, _ := input.SpanOf(call); {
	case start > p.latestStart:
		p.latest = call
		p.latestStart = start
	case p.hasPassed(call) && !isKnownEarly:
		p.early = append(p.early, [2]*tape.Call{p.latest, call})
	}
}

// isDue reports whether no call that the agent may still make comes before this one.
func (p *progress) isDue(call *tape.Call) bool {
	for len(p.ahead) > 0 && (p.made[p.ahead[0]] || p.hasPassed(p.ahead[0])) {
		p.ahead = p.ahead[1:]
	}
	start, _ := input.SpanOf(call)
	return len(p.ahead) == 0 || endOf(p.ahead[0]) >= start
}

// advise keeps a skip or a repeat that is allowed from putting an equal call out of order.
func (t *Test) advise(n int) replay.Advice {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch call := t.recorded[n]; {
	case t.AllowUnused && t.progress.hasPassed(call):
		return replay.PreferLater
	case t.AllowRepeats && !t.progress.isDue(call):
		return replay.PreferRepeat
	}
	return replay.Take
}
