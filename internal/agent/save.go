package agent

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// NewTape returns the lines that are to take the old tape's place, and notes in the report what they add.
// It returns nil if the tape is to stay: a run that failed may have stopped halfway, or have gone astray.
func (t *Test) NewTape(r *Report) ([]*tape.Line, error) {
	// Calls that are left out or repeated do not make the new ones wrong.
	isSpoiled := func(p *Problem) bool { return p.Kind != Unused && p.Kind != Repeated && p.Kind != IdleFault }
	if t.Mode == Replaying || slices.ContainsFunc(r.Problems, isSpoiled) {
		return nil, nil
	}
	fresh, err := t.realTraffic()
	if err != nil {
		return nil, err
	}
	if len(fresh.Working()) == 0 && t.Mode == Extending {
		return nil, nil
	}
	if err := checkNames(fresh, r); err != nil {
		return nil, err
	}
	r.Written = len(workOf(fresh.Sessions...))
	if t.Mode == Extending && r.Written == 0 {
		r.Notes = append(r.Notes, "the tape has gained a handshake or a list")
	}
	r.Notes = append(r.Notes, doubtsAbout(fresh, t.Mode)...)
	lines, notes := hideVars(fresh.Lines, t.Replay.Settings.Vars)
	if t.Mode == Recording {
		r.Notes = append(r.Notes, notes...)
	}
	lines = t.withOldRules(lines, fresh)
	if t.Mode == Extending {
		return t.extend(lines)
	}
	return Stabilize(lines)
}

// Stabilize returns the lines of a run in the stable form.
func Stabilize(lines []*tape.Line) (stable []*tape.Line, err error) {
	w := report.NewStable(func(line *tape.Line) error {
		stable = append(stable, line)
		return nil
	})
	w.Interleave()
	for _, line := range lines {
		if err := w.Write(line); err != nil {
			return nil, err
		}
	}
	err = w.Close()
	return stable, err
}

// checkNames refuses two servers under one name, since each would answer for the other.
func checkNames(fresh *input.Tape, r *Report) error {
	byName := map[string][]*input.Session{}
	for _, session := range fresh.Sessions {
		byName[session.Name()] = append(byName[session.Name()], session)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		sessions := byName[name]
		if own := input.ServersOf(sessions).OwnNames(); len(own) > 1 {
			err := fmt.Errorf("the servers %s were all recorded as %s, so the tape is not written", strings.Join(own, " and "), name)
			return term.Hint(err, "give each recorder a --name of its own")
		}
		startsOtherwise := func(s *input.Session) bool {
			first := sessions[0].Header
			return first != nil && s.Header != nil && (!slices.Equal(s.Header.Command, first.Command) || s.Header.URL != first.URL)
		}
		if slices.ContainsFunc(sessions, startsOtherwise) {
			r.Notes = append(r.Notes, name+" was started in different ways, and is replayed as one server; --name tells two apart")
		}
	}
	return nil
}

// doubtsAbout says what in a recording an agent may have swallowed, and that its author would not want to keep.
func doubtsAbout(fresh *input.Tape, mode Mode) (notes []string) {
	work := workOf(fresh.Sessions...)
	if mode == Recording && !slices.ContainsFunc(work, func(call *tape.Call) bool { return call.Method == mcp.CallTool }) {
		notes = append(notes, "the agent called no tool")
	}
	if hidden := hiddenInRequests(work); len(hidden) > 0 {
		notes = append(notes, fmt.Sprintf("a hidden secret in a request matches any value; if one of these is no secret, "+
			"give its recorder --keep: %s", strings.Join(hidden, ", ")))
	}
	failed := slices.DeleteFunc(work, func(call *tape.Call) bool { return call.Status.IsAnswered() && !call.Status.IsError() })
	if len(failed) > 0 {
		notes = append(notes, fmt.Sprintf("%s failed or got no answer, such as %s: %s (%s); a replay repeats that",
			term.Count(len(failed), "recorded call"), failed[0].Session.Name(), failed[0].Label, failed[0].Status))
	}
	for _, line := range fresh.Lines {
		if line.End != nil && line.End.IsCrash() {
			notes = append(notes, line.Session.Name()+" "+line.End.Describe())
		}
	}
	return slices.Compact(notes)
}

// hiddenInRequests returns the labels of the placeholders in some calls' params.
func hiddenInRequests(calls []*tape.Call) []string {
	found := map[string]bool{}
	for _, call := range calls {
		_, labels := subst.SplitAtPlaceholders(mcp.Gist(call.Method, call.Params))
		for _, label := range labels {
			found[subst.BaseLabel(label)] = true
		}
	}
	return slices.Sorted(maps.Keys(found))
}

// withOldRules gives each new session the rules that its server had on the old tape.
func (t *Test) withOldRules(lines []*tape.Line, fresh *input.Tape) []*tape.Line {
	if t.Old == nil {
		return lines
	}
	byServer := map[string][]tape.Rule{}
	for _, session := range t.Old.Sessions {
		for _, line := range session.Rules {
			if !slices.Contains(byServer[session.Name()], *line.Rule) {
				byServer[session.Name()] = append(byServer[session.Name()], *line.Rule)
			}
		}
	}
	working := map[*tape.Session]*input.Session{}
	for _, session := range fresh.Working() {
		working[session.Session] = session
	}
	var all []*tape.Line
	for _, line := range lines {
		all = append(all, line)
		if line.Header == nil || working[line.Session] == nil {
			continue
		}
		for _, rule := range byServer[line.Session.Name()] {
			isAbout := func(call *tape.Call) bool { return call.Label == rule.Call || call.Method == rule.Call }
			if rule.Call == "" || slices.ContainsFunc(working[line.Session].Calls, isAbout) {
				all = append(all, &tape.Line{Session: line.Session, Rule: &rule})
			}
		}
	}
	return all
}
