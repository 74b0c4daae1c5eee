package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// screenful is how many tapes list shows on a terminal.
const screenful = 20

var listCommand = &cli.Command{
	Name:    "list",
	Aliases: []string{"ls"},
	Usage:   "[FLAGS] [NAME...]",
	Summary: "list the recorded tapes, newest first",
	Help: `Lists the tapes in the directory, or those with the given names, and says whether
each is running, ended, or was killed. A terminal gets the newest 20. With
--select it lists the tapes that have such calls, and counts only those.`,
	Examples: []string{
		"mcptape list",
		`mcptape list --select '.status == "tool error"'`,
		"mcptape list --json | jq -r '.[] | select(.errors > 0) | .path'",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		limit := f.Int("n,limit N", "list at most N tapes; 0 lists all", 0, 0)
		asJSON := f.Bool("json", "print a JSON array")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			dir, err := in.Dir()
			if err != nil {
				return err
			}
			entries, err := dir.List()
			if err != nil {
				return err
			}
			if len(env.Args) > 0 {
				entries = slices.DeleteFunc(entries, func(entry tape.Entry) bool {
					return !slices.Contains(env.Args, entry.Name)
				})
			}
			if !f.Given("limit") && env.Out.IsTerminal && !*asJSON {
				*limit = screenful
			}
			summaries, err := report.Summarize(in, entries, cmp.Or(*limit, len(entries)))
			switch {
			case err != nil:
				return err
			case *asJSON:
				return printJSON(env.Data(), summaries)
			case len(entries) == 0:
				env.Warn(term.Hint(fmt.Errorf("no tapes in %s", dir),
					"mcptape record -- SERVER makes one, and mcptape wrap sets up a client to"))
				return nil
			}
			report.PrintList(env.Out, summaries, time.Now())
			if !f.Given("limit") && len(summaries) == *limit && len(entries) > *limit {
				note := fmt.Sprintf("the newest %d of %d; --limit 0 lists all", *limit, len(entries))
				env.Out.Line("%s", env.Out.Paint(term.Dim, note))
			}
			return nil
		}
	},
}
