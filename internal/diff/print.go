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
	r.printFindings(out)
	r.printVerdict(out)
}

func (r *Report) printFindings(out term.Screen) {
	r.A.print(out, "a:")
	r.B.print(out, "b:")
	for _, d := range r.Differences {
		d.print(out)
	}
	notes := r.ruleNotes(term.Safe)
	if len(notes) > 0 {
		out.Line("")
	}
	for _, note := range notes {
		out.Line("%s %s", out.Paint(term.Yellow, note.heading+":"), note.text)
		if note.example != "" {
			out.Line("  %s", note.example)
		}
	}
}

func (r *Report) printVerdict(out term.Screen) {
	printVerdict(out, r.Identical, r.verdict())
	for _, hint := range r.Hints {
		out.Line("%s %s", out.Paint(term.Yellow, "hint:"), hint)
	}
}

func printVerdict(out term.Screen, isIdentical bool, verdict string) {
	if isIdentical {
		verdict = out.Paint(term.Green, verdict)
	}
	out.Line("\n%s", verdict)
}

func (r *Report) verdict() string {
	switch {
	case r.Identical:
		return "identical"
	case r.Count > len(r.Differences):
		return fmt.Sprintf("the first of %d differences; --all lists them", r.Count)
	}
	return term.Count(r.Count, "difference")
}

// A note is what a report says of a rule.
type note struct{ heading, text, example string }

// RuleNotes returns a line for each rule that let something through, or that only one side has.
// Quote makes a text from a tape fit for the report.
func (r *Report) RuleNotes(quote func(string) string) (lines []string) {
	for _, note := range r.ruleNotes(quote) {
		lines = append(lines, note.heading+": "+note.inOneLine())
	}
	return lines
}

func (n note) inOneLine() string {
	if n.example == "" {
		return n.text
	}
	return n.text + ": " + n.example
}

// ruleNotes says what each rule let through, and names the other rules that only one side has.
func (r *Report) ruleNotes(quote func(string) string) []note {
	var notes []note
	isNamed := map[[2]string]bool{}
	for _, l := range r.LetThrough {
		isNamed[[2]string{l.Rule, l.OnlyIn}] = true
		text := l.Describe(quote)
		if l.OnlyIn != "" {
			text += fmt.Sprintf(", a rule that only %s has", l.OnlyIn)
		}
		example := fmt.Sprintf("%s in %s, such as call %d, %s, at %s",
			term.Count(l.Changes, "change"), term.Count(l.Calls, "call"),
			l.Example.Call, quote(l.Example.Label), quote(l.Example.Path))
		notes = append(notes, note{"let through", text, example})
	}
	for _, rule := range r.OneSidedRules {
		if !isNamed[[2]string{rule.Rule, rule.OnlyIn}] {
			notes = append(notes, note{heading: "a rule that only " + rule.OnlyIn + " has", text: rule.Describe(quote)})
		}
	}
	return notes
}

func (r *Run) print(out term.Screen, heading string) {
	out.Line("%s %s", out.Paint(term.Bold, heading), term.Safe(r.summary()))
}

func (r *Run) summary() string {
	facts := []string{cmp.Or(strings.TrimSpace(r.Name+" "+r.ID), r.file), term.Count(r.Calls, "call")}
	addFact := func(name, value string) {
		if value != "" {
			facts = append(facts, name+" "+value)
		}
	}
	addFact("client", r.Client)
	if len(r.servers) > 1 {
		facts[0] = r.file
		addFact("servers", strings.Join(r.servers, " and "))
	} else {
		addFact("server", r.Server)
		addFact("protocol", r.Version)
	}
	return strings.Join(facts, ", ")
}

// A title is what a report says of a difference before its details. Label and gist are text from a tape.
type title struct{ place, label, kind, gist string }

func (d *Difference) title() title {
	call := d.A
	if call == nil {
		call = d.B
	}
	t := title{
		place: fmt.Sprintf("call %d", d.Call),
		label: rawjson.GetString(call, "label"),
		kind:  d.Kind.inWords(),
	}
	if d.namesServer {
		t.label = cmp.Or(rawjson.GetString(call, "server"), "(no name)") + ": " + t.label
	}
	if n, _ := rawjson.Int(rawjson.Get(d.B, "n")); d.B != nil && n != d.Call {
		t.place += fmt.Sprintf(" (%d in b)", n)
	}
	if d.Kind != DifferentArguments && d.Kind != DifferentCall {
		t.gist = term.Clip(mcp.Gist(rawjson.GetString(call, "method"), rawjson.Get(call, "params")), 160)
	}
	return t
}

func (k Kind) inWords() string { return strings.ReplaceAll(string(k), "_", " ") }

func (d *Difference) print(out term.Screen) {
	t := d.title()
	out.Line("\n%s  %s: %s", out.Paint(term.Bold, t.place), term.Safe(t.label), out.Paint(term.Red, t.kind))
	if t.gist != "" {
		out.Line("  %s", out.Paint(term.Dim, t.gist))
	}
	compare.PrintDetails(out, "  ", d.Details)
}
