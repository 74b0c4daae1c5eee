package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/compare"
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
apply, and the report says what each let through. It exits 1 if the runs differ.

Given two directories, it compares the tapes that have the same path in each.`,
	Examples: []string{
		"mcptape diff fs~1 fs",
		"mcptape diff --all --ignore-key timestamp good.jsonl bad.jsonl",
		"mcptape diff --json a.jsonl b.jsonl | jq .first_divergence.kind",
		"mcptape diff --clock 40d today.jsonl faked.jsonl",
		"mcptape diff --all --markdown base/testdata testdata",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		all := f.Bool("all", "list every difference, not just the first")
		asJSON := f.Bool("json", "print the report as JSON")
		asMarkdown := f.Bool("markdown", "print the report as Markdown, for a pull request")
		reading, rules, secrets := inputFlags(f), ruleFlags(f), redactFlags(f)
		allowFlag(f, rules)
		clockFlag(f, rules)
		return func(env *cli.Env) error {
			if *asJSON && *asMarkdown {
				return errors.New("give either --json or --markdown, not both")
			}
			if len(env.Args) != 2 || (env.Args[0] == input.Stdin && env.Args[1] == input.Stdin) {
				return term.Hint(errors.New("diff takes two tapes, of which one may be -, or two directories"),
					"mcptape diff NAME~1 NAME compares the last two runs of a server")
			}
			in := reading(env)
			in.Strict = true
			in.Idle = nil
			paceGC(12, 15)
			options := diff.Options{Settings: *rules, All: *all, Redact: secrets()}
			report, err := compareArguments(in, env.Args[0], env.Args[1], options)
			if err != nil {
				return err
			}
			warnOfUnused(env, report.Unused())
			switch {
			case *asJSON:
				err = printJSON(env.Data(), report)
			case *asMarkdown:
				_, err = io.WriteString(env.Data(), report.Markdown())
			default:
				report.Print(env.Out)
			}
			if err == nil && !report.IsIdentical() {
				return cli.Finding
			}
			return err
		}
	},
}

// A diffReport is the comparison of two tapes or of two directories.
type diffReport interface {
	IsIdentical() bool
	Unused() []compare.NamedRule
	Print(term.Screen)
	Markdown() string
}

func compareArguments(in *input.Input, a, b string, options diff.Options) (diffReport, error) {
	// A tape's name wins over a directory with that name, which is often the server's source code.
	isOnlyFolder := func(arg string) bool { return input.IsFolder(arg) && !in.IsTape(arg) }
	switch {
	case !isOnlyFolder(a) && !isOnlyFolder(b):
		sources, err := in.Resolve([]string{a, b})
		if err != nil {
			return nil, err
		}
		return diff.CompareFiles(in, sources[0], sources[1], options)
	case !input.IsFolder(a):
		return nil, notTwoFolders(in, b, a)
	case !input.IsFolder(b):
		return nil, notTwoFolders(in, a, b)
	}
	return diff.CompareFolders(in, a, b, options)
}

func notTwoFolders(in *input.Input, folder, other string) error {
	if !in.IsTape(other) {
		return fmt.Errorf("%s is a directory, but there is no directory %s to compare it with", folder, other)
	}
	return term.Hint(fmt.Errorf("%s is a directory, but %s is not", folder, other),
		"diff takes two tapes or two directories; name one tape in %s", folder)
}

func warnOfUnused(env *cli.Env, rules []compare.NamedRule) {
	for _, rule := range rules {
		env.Warnf("%s", rule.Unused(term.Safe))
	}
}
