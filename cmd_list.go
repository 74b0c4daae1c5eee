package main

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// screenful is how many tapes list shows on a terminal.
const screenful = 20

var listCommand = &cli.Command{
	Name:    "list",
	Aliases: []string{"ls"},
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "list the recorded tapes, newest first",
	Help: `Lists the tapes in the directory, or the given ones, where a name is all its tapes.
It says whether each is running, ended, killed, empty, or cut in the middle of a
line. A terminal gets the newest 20. With --select it lists the tapes that have
such calls, and counts only those.`,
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
			listing, err := in.List()
			if err != nil {
				return err
			}
			entries, err := tapesToList(env, listing)
			if err != nil {
				return err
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
			case len(listing.Entries) == 0:
				env.Warn(term.Hint(fmt.Errorf("no tapes in %s", listing.Dir),
					"mcptape record -- SERVER makes one, and mcptape wrap sets up a client to"))
				return nil
			case len(entries) == 0:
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

// tapesToList only warns of an argument that matches nothing, since scripts use list to ask whether a tape exists.
func tapesToList(env *cli.Env, listing *input.Listing) ([]tape.Entry, error) {
	if len(env.Args) == 0 {
		return listing.Entries, nil
	}
	var wanted []tape.Entry
	for _, ref := range env.Args {
		match, err := listing.FindAll(ref)
		switch {
		case errors.Is(err, tape.ErrNotFound):
			env.Warn(err)
		case err != nil:
			return nil, err
		case match.Skipped != nil:
			env.Warn(match.Skipped)
		}
		wanted = append(wanted, match.Entries...)
	}
	return listing.Among(wanted), nil
}
