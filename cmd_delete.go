package main

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

var deleteCommand = &cli.Command{
	Name:    "delete",
	Aliases: []string{"rm"},
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "remove tapes from the tape directory",
	Help: `Removes the tapes given by name or id, where a name is its newest tape. With
--older-than it removes all that were last written before then, or those among
the given ones, where a name is all its tapes. --select spares the tapes that
have no such call. It touches only tapes in the directory, and none that is
being recorded.`,
	Examples: []string{"mcptape delete 3f9a", "mcptape delete --older-than 30d --dry-run", "mcptape delete fs --older-than 1h"},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		olderThan := f.Duration("older-than DURATION", "remove what is older than this, such as 30d", 0)
		dryRun := f.Bool("dry-run", "only say what would be removed")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			listing, err := in.List()
			if err != nil {
				return err
			}
			entries, err := tapesToDelete(listing, env.Args, *olderThan)
			if err != nil {
				return err
			}
			if in.Select != nil {
				entries, err = withSelectedCalls(in, entries)
				if err != nil {
					return err
				}
			}
			var failure error
			for _, entry := range entries {
				name := term.Safe(entry.ID + " " + entry.Name)
				switch {
				case entry.Recording():
					env.Warnf("%s is being recorded, and was kept", name)
					if *olderThan == 0 {
						failure = cli.Exit(2)
					}
				case *dryRun:
					env.Out.Line("would delete %s", name)
				default:
					if err := os.Remove(entry.Path); err != nil {
						return err
					}
					env.Out.Line("deleted %s", name)
				}
			}
			return failure
		}
	},
}

// tapesToDelete finds them all before any goes, since that would change what name~1 means.
func tapesToDelete(listing *input.Listing, refs []string, olderThan time.Duration) ([]tape.Entry, error) {
	if olderThan == 0 && len(refs) == 0 {
		return nil, term.Hint(errors.New("delete needs a tape, or --older-than"), "mcptape list shows the tapes")
	}
	if olderThan == 0 {
		return findEach(refs, listing.Find)
	}
	entries := listing.Entries
	if len(refs) > 0 {
		given, err := findEach(refs, listing.FindAll)
		if err != nil {
			return nil, err
		}
		entries = listing.Among(given)
	}
	return slices.DeleteFunc(entries, func(entry tape.Entry) bool {
		info, err := os.Stat(entry.Path)
		return err != nil || time.Since(info.ModTime()) < olderThan
	}), nil
}

// findEach returns the tapes that refs mean, each once.
func findEach(refs []string, find func(string) (input.Match, error)) ([]tape.Entry, error) {
	var entries []tape.Entry
	seen := map[string]bool{}
	for _, ref := range refs {
		match, err := find(ref)
		if err != nil {
			return nil, err
		}
		// Whoever wants to be rid of an empty tape must not lose the good one before it.
		if match.Skipped != nil {
			return nil, term.Hint(match.Skipped, "nothing was deleted; give the id of the tape that you mean")
		}
		for _, entry := range match.Entries {
			if !seen[entry.Path] {
				seen[entry.Path] = true
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// withSelectedCalls returns those of entries that have a call that --select keeps.
func withSelectedCalls(in *input.Input, entries []tape.Entry) ([]tape.Entry, error) {
	summaries, err := report.Summarize(in, entries, len(entries))
	if err != nil {
		return nil, err
	}
	isSelected := map[string]bool{}
	for _, summary := range summaries {
		isSelected[summary.Path] = true
	}
	return slices.DeleteFunc(entries, func(entry tape.Entry) bool { return !isSelected[entry.Path] }), nil
}
