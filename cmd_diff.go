package main

import (
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
)

var diffCommand = &cli.Command{
	Name:    "diff",
	Usage:   "[FLAGS] A B",
	Summary: "compare two runs, call by call",
	Help: `Aligns the calls of two tapes and reports where they first part, or with --all
every difference. Calls that overlapped may swap places. A ping is skipped, and
a handshake that differs is listed after the calls. The rules of both tapes
apply. It exits 1 if the runs differ.`,
	Examples: []string{
		"mcptape diff fs~1 fs",
		"mcptape diff --all --ignore-key timestamp good.jsonl bad.jsonl",
		"mcptape diff --json a.jsonl b.jsonl | jq .first_divergence.kind",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		all := f.Bool("all", "list every difference, not just the first")
		asJSON := f.Bool("json", "print the report as JSON")
		reading, rules, secrets := inputFlags(f), ruleFlags(f), redactFlags(f)
		allowFlag(f, rules)
		return func(env *cli.Env) error {
			if len(env.Args) != 2 || (env.Args[0] == input.Stdin && env.Args[1] == input.Stdin) {
				return term.Hint(errors.New("diff takes two tapes, of which one may be -"),
					"mcptape diff NAME~1 NAME compares the last two runs of a server")
			}
			in := reading(env)
			in.Strict, in.Idle = true, nil
			sources, err := in.Resolve(env.Args)
			if err != nil {
				return err
			}
			paceGC(12, 15)
			var runs [2]*diff.Run
			readers := [2]func(*input.File) (*diff.Run, error){diff.Read, diff.Skim}
			var group errgroup.Group
			for i, source := range sources {
				file, err := in.Open(source)
				if err != nil {
					return err
				}
				defer file.Close()
				group.Go(func() (err error) {
					runs[i], err = readers[i](file)
					return err
				})
			}
			if err := group.Wait(); err != nil {
				return err
			}
			if in.Select != nil && runs[0].Calls+runs[1].Calls == 0 {
				return errors.New("nothing to compare: no call is selected")
			}
			report, err := diff.Compare(runs[0], runs[1], diff.Options{Settings: *rules, All: *all, Redact: secrets()})
			switch {
			case err != nil:
				return err
			case *asJSON:
				err = printJSON(env.Data(), report)
			default:
				report.Print(env.Out)
			}
			if err == nil && !report.Identical {
				return cli.Finding
			}
			return err
		}
	},
}
