package main

import (
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/term"
)

var lintCommand = &cli.Command{
	Name:    "lint",
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "find what breaks the protocol or will upset a client",
	Help: "Prints each finding with its line, its rule and the cure, and exits 1 if any is\nan error. The rules:\n\n" +
		lint.RuleList(),
	Examples: []string{
		"mcptape lint",
		"mcptape record -o - -- ./server < calls.jsonl | mcptape lint",
		"mcptape lint --disable stray-stdout --json testdata/*.jsonl",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		disabled := f.Names("disable RULE", "leave this rule out; repeatable, or a,b")
		asJSON := f.Bool("json", "print a JSON array")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			for _, name := range *disabled {
				if err := cli.OneOf(name, lint.RuleNames()); err != nil {
					return fmt.Errorf("--disable: %w", err)
				}
			}
			in := reading(env)
			runAsFilter(in)
			sources, err := in.Resolve(env.Args)
			if err != nil {
				return err
			}
			findings := []lint.Finding{}
			counts := map[lint.Severity]int{}
			err = lint.Read(in, sources, func(finding lint.Finding) {
				if slices.Contains(*disabled, finding.Rule) {
					return
				}
				counts[finding.Severity]++
				if *asJSON {
					findings = append(findings, finding)
				} else {
					finding.Print(env.Out)
				}
			})
			if err == nil && *asJSON {
				err = printJSON(env.Data(), findings)
			} else if err == nil {
				env.Out.Line("%s, %s", term.Count(counts[lint.Error], "error"), term.Count(counts[lint.Warning], "warning"))
			}
			if err == nil && counts[lint.Error] > 0 {
				return cli.Finding
			}
			return err
		}
	},
}
