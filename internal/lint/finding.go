package lint

import (
	"github.com/mcptape/mcptape/internal/term"
)

// A Severity says whether a finding fails the command.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one fault, at one line.
type Finding struct {
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Session  string   `json:"session"`
	Severity Severity `json:"severity"`
	Rule     string   `json:"rule"`
	Message  string   `json:"message"`
	Cure     string   `json:"cure"`
}

// Print writes the finding as compilers do.
func (f Finding) Print(out term.Screen) {
	severity := out.Paint(f.Severity.color(), string(f.Severity))
	out.Line("%s:%d: %s: %s [%s]", term.Safe(f.File), f.Line, severity, term.Safe(f.Message), f.Rule)
	out.Line("    %s", out.Paint(term.Dim, "cure: "+f.Cure))
}

func (s Severity) color() term.Color {
	if s == Warning {
		return term.Yellow
	}
	return term.Red
}
