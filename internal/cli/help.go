package cli

import (
	"strings"

	"github.com/mcptape/mcptape/internal/term"
)

func (a *App) printHelp(out term.Screen) {
	out.Line("%s\n\n%s", a.Intro, out.Paint(term.Bold, "Commands:"))
	for _, command := range a.Commands {
		out.Line("  %-11s %s", command.Name, command.Summary)
	}
	out.Line("\n%s help COMMAND says more.", Program)
	printExamples(out, a.Examples)
}

func (c *Command) printHelp(out term.Screen, flags *Flags) {
	out.Line("%s %s %s %s", out.Paint(term.Bold, "Usage:"), Program, c.Name, c.Usage)
	if len(c.Aliases) > 0 {
		out.Line("%s %s", out.Paint(term.Bold, "Also:"), strings.Join(c.Aliases, ", "))
	}
	out.Line("\n%s", strings.TrimSpace(c.Help))
	printFlags(out, flags.list)
	printExamples(out, c.Examples)
}

func printFlags(out term.Screen, flags []Flag) {
	const width = 24
	if len(flags) > 0 {
		out.Line("\n%s", out.Paint(term.Bold, "Flags:"))
	}
	for _, flag := range flags {
		spec := strings.TrimSpace("--" + flag.Long + " " + flag.Placeholder)
		if flag.Short != "" {
			spec = "-" + flag.Short + ", " + spec
		}
		if len(spec) > width {
			out.Line("  %s", spec)
			spec = ""
		}
		out.Line("  %-*s %s", width, spec, flag.Usage)
	}
}

func printExamples(out term.Screen, examples []string) {
	out.Line("\n%s", out.Paint(term.Bold, "Examples:"))
	for _, example := range examples {
		out.Line("  %s", example)
	}
}

// Flags returns the flags that the command declares.
func (c *Command) Flags() []Flag {
	flags := newFlags(c.Name)
	c.Setup(flags)
	return flags.list
}
