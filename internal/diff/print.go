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
	r.A.print(out, "a:")
	r.B.print(out, "b:")
	for _, d := range r.Differences {
		d.print(out)
	}
	switch {
	case r.Identical:
		out.Line("\n%s", out.Paint(term.Green, "identical"))
	case r.Count > len(r.Differences):
		out.Line("\nthe first of %d differences; --all lists them", r.Count)
	default:
		out.Line("\n%s", term.Count(r.Count, "difference"))
	}
	for _, hint := range r.Hints {
		out.Line("%s %s", out.Paint(term.Yellow, "hint:"), hint)
	}
}

func (r *Run) print(out term.Screen, heading string) {
	facts := []string{cmp.Or(strings.TrimSpace(r.Name+" "+r.ID), r.file), term.Count(r.Calls, "call")}
	addFact := func(name, value string) {
		if value != "" {
			facts = append(facts, name+" "+value)
		}
	}
	addFact("client", r.Client)
	addFact("server", r.Server)
	addFact("protocol", r.Version)
	out.Line("%s %s", out.Paint(term.Bold, heading), term.Safe(strings.Join(facts, ", ")))
}

func (d *Difference) print(out term.Screen) {
	call := d.A
	if call == nil {
		call = d.B
	}
	place := fmt.Sprintf("call %d", d.Call)
	if n, _ := rawjson.Int(rawjson.Get(d.B, "n")); d.B != nil && n != d.Call {
		place += fmt.Sprintf(" (%d in b)", n)
	}
	label := term.Safe(rawjson.GetString(call, "label"))
	kind := strings.ReplaceAll(string(d.Kind), "_", " ")
	out.Line("\n%s  %s: %s", out.Paint(term.Bold, place), label, out.Paint(term.Red, kind))

	gist := mcp.Gist(rawjson.GetString(call, "method"), rawjson.Get(call, "params"))
	if gist != "" && d.Kind != DifferentArguments && d.Kind != DifferentCall {
		out.Line("  %s", out.Paint(term.Dim, term.Clip(gist, 160)))
	}
	compare.PrintDetails(out, "  ", d.Details)
}
