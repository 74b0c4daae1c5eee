package diff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// Print writes the report for a person.
func (r *Report) Print(out term.Screen) {
	for i, run := range []*Run{r.A, r.B} {
		facts := []string{cmp.Or(strings.TrimSpace(run.Name+" "+run.ID), run.file), term.Count(run.Calls, "call")}
		for _, fact := range [][2]string{{"client", run.Client}, {"server", run.Server}, {"protocol", run.Version}} {
			if fact[1] != "" {
				facts = append(facts, fact[0]+" "+fact[1])
			}
		}
		out.Line("%s %s", out.Paint(term.Bold, "ab"[i:i+1]+":"), term.Safe(strings.Join(facts, ", ")))
	}
	for _, d := range r.Differences {
		call := d.A
		if call == nil {
			call = d.B
		}
		place := fmt.Sprintf("call %d", d.Call)
		if n, _ := rawjson.Int(rawjson.Get(d.B, "n")); d.B != nil && n != d.Call {
			place += fmt.Sprintf(" (%d in b)", n)
		}
		out.Line("\n%s  %s: %s", out.Paint(term.Bold, place), term.Safe(rawjson.GetString(call, "label")), out.Paint(term.Red, strings.ReplaceAll(string(d.Kind), "_", " ")))
		if gist := mcp.Gist(rawjson.GetString(call, "method"), rawjson.Get(call, "params")); gist != "" && d.Kind != DifferentArguments && d.Kind != DifferentCall {
			out.Line("  %s", out.Paint(term.Dim, term.Clip(gist, 160)))
		}
		compare.PrintDetails(out, "  ", d.Details)
	}
	switch {
	case r.Identical:
		out.Line("\n%s", out.Paint(term.Green, "identical"))
	case r.Count > len(r.Differences):
		out.Line("\nthe first of %d differences; --all lists them", r.Count)
	default:
		out.Line("\n%s", term.Count(r.Count, "difference"))
	}
}
