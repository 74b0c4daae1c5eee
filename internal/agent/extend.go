package agent

import (
	"slices"
	"sort"
	"strconv"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/tape"
)

// extend returns the old tape with new sessions in it. Each new call stands where the agent made it, for --ordered.
func (t *Test) extend(fresh []*tape.Line) ([]*tape.Line, error) {
	old := t.Old.Lines
	// A line without a session belongs to the one before it, so nothing can be put there.
	mustAppend := slices.ContainsFunc(old, func(line *tape.Line) bool { return rawjson.Get(line.Raw, "session") == nil })
	var merged []*tape.Line
	w := report.NewStable(func(line *tape.Line) error {
		merged = append(merged, line)
		return nil
	})
	w.Interleave()
	for _, session := range t.Old.Sessions {
		number, _ := strconv.Atoi(session.ID)
		w.LastNumber = max(w.LastNumber, number)
	}
	reachedBy := t.linesReached()
	for _, line := range fresh {
		reached := reachedBy(line)
		count := sort.Search(len(old), func(i int) bool { return old[i].Number > reached && !mustAppend })
		if count > 0 {
			if err := w.Flush(); err != nil {
				return nil, err
			}
			merged = append(merged, old[:count]...)
			old = old[count:]
		}
		if err := w.Write(line); err != nil {
			return nil, err
		}
	}
	if err := w.Flush(); err != nil {
		return nil, err
	}
	merged = append(merged, old...)
	err := w.Close()
	return merged, err
}

// linesReached returns a function that takes the new lines in order. For the request or the
// answer of a call, it says how far the agent had come on the old tape by then. Otherwise it gives 0.
func (t *Test) linesReached() func(*tape.Line) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	marks := slices.Clone(t.marks)
	// A request's own time may be too late, since it may have waited for its server to start.
	atRequests := map[string][]int{}
	for _, u := range t.unusual {
		if u.isForwarded() {
			atRequests[u.server] = append(atRequests[u.server], u.reached)
		}
	}
	var pairer tape.Pairer
	isWork := func(part tape.Part) bool {
		return part.Role != tape.Notification && part.Call != nil &&
			part.Call.From == tape.Client && !mcp.IsHousekeeping(part.Call.Method)
	}
	return func(line *tape.Line) int {
		if !slices.ContainsFunc(pairer.Add(line), isWork) {
			return 0
		}
		server := line.Session.Name()
		if waiting := atRequests[server]; line.From == tape.Client && len(waiting) > 0 {
			atRequests[server] = waiting[1:]
			return waiting[0]
		}
		earlier := sort.Search(len(marks), func(i int) bool { return marks[i].time.After(line.Time) })
		if earlier == 0 {
			return 0
		}
		return marks[earlier-1].line
	}
}
