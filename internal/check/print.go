package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

const (
	indent = "    "
	// maxArgumentsSize and maxPlaces are in docs/check.md.
	maxArgumentsSize = 1000
	maxPlaces        = 50
)

var marks = map[Outcome]term.Cell{
	Passed: {Text: "✓", Color: term.Green}, Failed: {Text: "✗", Color: term.Red},
	Skipped: {Text: "-", Color: term.Dim}, Updated: {Text: "↻", Color: term.Yellow},
}

// Print writes a line for each call, with what changed beneath it.
func (s *Session) Print(out term.Screen, withHeading bool) {
	if withHeading {
		s.printHeading(out)
	}
	s.printCalls(out, s.Calls)
	s.printNotes(out)
}

// PrintFailures is Print for only the failures and the hints. It writes nothing if there are none.
func (s *Session) PrintFailures(out term.Screen, withHeading bool) {
	isFine := func(v *Verdict) bool { return v.Outcome != Failed && len(v.Hints) == 0 }
	calls := slices.DeleteFunc(slices.Clone(s.Calls), isFine)
	if len(calls) == 0 && len(s.Hints) == 0 {
		return
	}
	if withHeading {
		s.printHeading(out)
	}
	s.printCalls(out, calls)
	if s.run.Died {
		s.printStderr(out)
	}
	printHints(out, "", s.Hints)
}

func (s *Session) printHeading(out term.Screen) {
	out.Line("%s", out.Paint(term.Bold, term.Safe(strings.TrimSpace(s.Tape+"  "+s.ID))))
}

func (s *Session) printCalls(out term.Screen, calls []*Verdict) {
	const widest = 60
	width := 0
	for _, v := range calls {
		width = min(widest, max(width, term.Width(v.name())))
	}
	for _, v := range calls {
		times := fmt.Sprintf("%8s", term.Milliseconds(v.Latency))
		if v.Recorded != nil {
			times += fmt.Sprintf("  (recorded %s)", term.Milliseconds(v.Recorded))
		}
		mark := marks[v.Outcome]
		out.Line("%s %s %s  %s",
			out.Paint(mark.Color, mark.Text), term.Pad(v.name(), width), out.Paint(term.Dim, times), v.request())
		if s.isRepeat(v) {
			v.printRepeat(out)
		} else {
			v.printFindings(out)
		}
	}
}

// isRepeat reports whether it is enough to refer to an earlier call.
func (s *Session) isRepeat(v *Verdict) bool {
	if v.group == nil || v.group.first() == v {
		return false
	}
	if v.Outcome != Failed {
		// PrintFailures may have left out the first one.
		return len(v.Hints) == 0
	}
	// Within one session, a reason is as short as a reference to it.
	return len(v.Details) > 0 || v.group.places[0].session != s
}

// printNotes writes what is about the whole session.
func (s *Session) printNotes(out term.Screen) {
	if s.run.Died {
		s.printStderr(out)
	}
	s.printLearned(out)
	printHints(out, "", s.Hints)
}

func (s *Session) printStderr(out term.Screen) {
	if len(s.Stderr) > 0 {
		out.Line("the server's stderr ended with:")
	}
	for _, line := range s.Stderr {
		out.Line("%s%s", indent, term.Safe(line))
	}
}

func (s *Session) printLearned(out term.Screen) {
	for _, rule := range s.Learned {
		out.Line("%s %s", out.Paint(term.Green, "learned:"), term.Safe(rule.Reason))
	}
}

func printHints(out term.Screen, indent string, hints []string) {
	for _, hint := range hints {
		out.Line("%s%s %s", indent, out.Paint(term.Yellow, "hint:"), term.Safe(hint))
	}
}

func (v *Verdict) name() string {
	if v.From == tape.Server {
		return "← " + term.Safe(v.Label)
	}
	return term.Safe(v.Label)
}

// request returns the number and the arguments of a notable call.
func (v *Verdict) request() string {
	if v.Call == 0 || !v.isNotable() {
		return v.shownArguments()
	}
	return strings.TrimSpace(fmt.Sprintf("call %d %s", v.Call, v.shownArguments()))
}

func (v *Verdict) shownArguments() string {
	return term.Safe(term.Shorten(string(v.Arguments), maxArgumentsSize))
}

func (v *Verdict) printFindings(out term.Screen) {
	if v.Reason != "" {
		out.Line("%s%s", indent, term.Safe(v.Reason))
	}
	compare.PrintDetails(out, indent, v.Details)
	printHints(out, indent, v.Hints)
}

func (v *Verdict) printRepeat(out term.Screen) {
	what := "change"
	if v.Outcome == Failed {
		what = "failure"
	}
	out.Line("%sthe same %s as in %s", indent, what, v.group.places[0].describe(term.Safe))
	printHints(out, indent, v.ownHints())
}

// ownHints returns the hints that the first call of the group lacks.
func (v *Verdict) ownHints() []string {
	isShared := func(hint string) bool { return slices.Contains(v.group.first().Hints, hint) }
	return slices.DeleteFunc(slices.Clone(v.Hints), isShared)
}

// PrintSummary writes the last lines of a report.
func (r *Report) PrintSummary(out term.Screen) {
	if len(r.UncalledTools) > 0 {
		out.Line("%s", out.Paint(term.Dim, "tools that no tape calls: "+term.Safe(strings.Join(r.UncalledTools, ", "))))
	}
	r.PrintTotals(out)
}

// PrintTotals writes where failures recur in other sessions, and how many calls had each outcome.
func (r *Report) PrintTotals(out term.Screen) {
	for _, g := range r.groups.all {
		spansSessions := g.places[0].session != g.places[len(g.places)-1].session
		if g.first().Outcome == Failed && spansSessions {
			places := listPlaces(g.places, func(p place) string { return p.describe(term.Safe) })
			out.Line("%s fails in the same way in %s", g.first().name(), strings.Join(places, ", "))
		}
	}
	color := term.Green
	if r.Failed > 0 {
		color = term.Red
	}
	out.Line("%s", out.Paint(color, r.totals()))
}

// listPlaces describes the first places, and counts the rest.
func listPlaces(places []place, describe func(place) string) (list []string) {
	for _, p := range places[:min(len(places), maxPlaces)] {
		list = append(list, describe(p))
	}
	if more := len(places) - maxPlaces; more > 0 {
		list = append(list, fmt.Sprintf("and %d more; --json has them all", more))
	}
	return list
}

func (r *Report) totals() string {
	totals := fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed)
	if r.Updated > 0 {
		totals += fmt.Sprintf(", %d updated", r.Updated)
	}
	if r.Skipped > 0 {
		totals += fmt.Sprintf(", %d skipped", r.Skipped)
	}
	return totals
}
