package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A Report is the result of a whole check.
type Report struct {
	Passed   int        `json:"passed"`
	Failed   int        `json:"failed"`
	Skipped  int        `json:"skipped"`
	Updated  int        `json:"updated"`
	Sessions []*Session `json:"sessions"`
	// UncalledTools are those that the server lists and no tape calls.
	UncalledTools []string `json:"uncalled_tools"`

	byTape map[*input.Tape][]*Session
}

func (r *Report) add(s *Session) {
	r.Sessions = append(r.Sessions, s)
	r.byTape[s.tape] = append(r.byTape[s.tape], s)
	for _, v := range s.Calls {
		switch v.Outcome {
		case Passed:
			r.Passed++
		case Failed:
			r.Failed++
		case Skipped:
			r.Skipped++
		case Updated:
			r.Updated++
		}
	}
}

// finish refuses a tape that could not have failed, and finds the uncalled tools.
func (r *Report) finish(tapes []*input.Tape) error {
	uncalled, compared := map[string]bool{}, map[*input.Tape]bool{}
	for _, s := range r.Sessions {
		for _, tool := range s.run.Tools {
			uncalled[tool] = true
		}
		if slices.ContainsFunc(s.Calls, func(v *Verdict) bool { return v.Outcome != Skipped }) {
			compared[s.tape] = true
		}
	}
	for _, t := range tapes {
		if !compared[t] {
			return drive.NoCallsError(t)
		}
		for _, s := range t.Sessions {
			for _, part := range s.Parts {
				if part.Role == tape.Request && part.Call.Method == mcp.CallTool {
					delete(uncalled, part.Call.Name)
				}
			}
		}
	}
	r.UncalledTools = append([]string{}, slices.Sorted(maps.Keys(uncalled))...)
	return nil
}

var marks = map[Outcome]term.Cell{
	Passed: {Text: "✓", Color: term.Green}, Failed: {Text: "✗", Color: term.Red},
	Skipped: {Text: "-", Color: term.Dim}, Updated: {Text: "↻", Color: term.Yellow},
}

// Print writes a line for each call, with what changed beneath it.
func (s *Session) Print(out term.Screen, withHeading bool) {
	const widest = 60
	if withHeading {
		out.Line("%s", out.Paint(term.Bold, term.Safe(strings.TrimSpace(s.Tape+"  "+s.ID))))
	}
	width := 0
	for _, v := range s.Calls {
		width = min(widest, max(width, term.Width(v.name())))
	}
	for _, v := range s.Calls {
		times := fmt.Sprintf("%8s", term.Milliseconds(v.Latency))
		if v.Recorded != nil {
			times += fmt.Sprintf("  (recorded %s)", term.Milliseconds(v.Recorded))
		}
		mark := marks[v.Outcome]
		out.Line("%s %s %s", out.Paint(mark.Color, mark.Text), term.Pad(v.name(), width), out.Paint(term.Dim, times))
		v.printDetails(out)
	}
	if len(s.Stderr) > 0 {
		out.Line("the server's stderr ended with:")
	}
	for _, line := range s.Stderr {
		out.Line("    %s", term.Safe(line))
	}
	for _, rule := range s.Learned {
		kind := "normalize"
		if rule.Carry != "" {
			kind = "carry"
		}
		out.Line("%s %s", out.Paint(term.Green, "learned:"), term.Safe(rule.Reason))
		out.Line("    %s %s", kind, out.Paint(term.Dim, term.Safe(rule.Normalize+rule.Carry)))
	}
	for _, hint := range s.Hints {
		out.Line("%s %s", out.Paint(term.Yellow, "hint:"), term.Safe(hint))
	}
}

func (v *Verdict) name() string {
	if v.From == tape.Server {
		return "← " + term.Safe(v.Label)
	}
	return term.Safe(v.Label)
}

func (v *Verdict) printDetails(out term.Screen) {
	const indent = "    "
	if v.Reason != "" {
		out.Line("%s%s", indent, term.Safe(v.Reason))
	}
	compare.PrintDetails(out, indent, v.Details)
	for _, hint := range v.Hints {
		out.Line("%s%s %s", indent, out.Paint(term.Yellow, "hint:"), term.Safe(hint))
	}
}

// PrintSummary writes the last lines of a report.
func (r *Report) PrintSummary(out term.Screen) {
	if len(r.UncalledTools) > 0 {
		out.Line("%s", out.Paint(term.Dim, "tools that no tape calls: "+term.Safe(strings.Join(r.UncalledTools, ", "))))
	}
	summary, color := fmt.Sprintf("%d passed, %d failed", r.Passed, r.Failed), term.Green
	if r.Updated > 0 {
		summary += fmt.Sprintf(", %d updated", r.Updated)
	}
	if r.Skipped > 0 {
		summary += fmt.Sprintf(", %d skipped", r.Skipped)
	}
	if r.Failed > 0 {
		color = term.Red
	}
	out.Line("%s", out.Paint(color, summary))
}
