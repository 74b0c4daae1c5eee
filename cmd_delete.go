package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/cli"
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
--older-than it removes all that were last written before then, or all of those
with the given names. --select spares the tapes that have no such call. It
touches only tapes in the directory, and none that is being recorded.`,
	Examples: []string{"mcptape delete 3f9a", "mcptape delete --older-than 30d --dry-run", "mcptape delete fs --older-than 1h"},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		olderThan := f.Duration("older-than DURATION", "remove what is older than this, such as 30d", 0)
		dryRun := f.Bool("dry-run", "only say what would be removed")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			dir, err := in.Dir()
			if err != nil {
				return err
			}
			entries, err := tapesToDelete(dir, env.Args, *olderThan)
			if err != nil {
				return err
			}
			if in.Select != nil {
				selected, err := report.Summarize(in, entries, len(entries))
				if err != nil {
					return err
				}
				entries = slices.DeleteFunc(entries, func(entry tape.Entry) bool {
					return !slices.ContainsFunc(selected, func(s report.Summary) bool { return s.Path == entry.Path })
				})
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
func tapesToDelete(dir tape.Dir, refs []string, olderThan time.Duration) ([]tape.Entry, error) {
	all, err := dir.List()
	if err != nil {
		return nil, err
	}
	if olderThan > 0 {
		return slices.DeleteFunc(all, func(entry tape.Entry) bool {
			info, err := os.Stat(entry.Path)
			isOld := err == nil && time.Since(info.ModTime()) >= olderThan
			isNamed := len(refs) == 0 || slices.Contains(refs, entry.Name) || slices.Contains(refs, entry.ID)
			return !isOld || !isNamed
		}), nil
	}
	if len(refs) == 0 {
		return nil, term.Hint(errors.New("delete needs a tape, or --older-than"), "mcptape list shows the tapes")
	}
	var entries []tape.Entry
	for _, ref := range refs {
		entry, err := findInDir(dir, all, ref)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func findInDir(dir tape.Dir, all []tape.Entry, ref string) (tape.Entry, error) {
	info, err := os.Stat(ref)
	if err != nil || info.IsDir() {
		return dir.Find(ref)
	}
	for _, entry := range all {
		if other, err := os.Stat(entry.Path); err == nil && os.SameFile(info, other) {
			return entry, nil
		}
	}
	if entry, err := dir.Find(ref); err == nil {
		return entry, nil
	}
	return tape.Entry{}, fmt.Errorf("%s is not a tape in %s, and delete touches nothing else", ref, dir)
}
