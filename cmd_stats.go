package main

import (
	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/tape"
)

var statsCommand = &cli.Command{
	Name:    "stats",
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "sum up calls, errors and latency per tool or method",
	Help: `Prints a row for each tool or method, busiest first, over all the tapes given.
Percentiles are by nearest rank. Pending calls got no answer. After Ctrl-C in a
live pipeline it still prints the table.

A row in JSON, and for --fail-if, is {name, calls, errors, pending, cancelled,
p50, p95, max, bytes, max_bytes}, with times in milliseconds. Servers with
different names get rows of their own, which also have server; --by .label
pools them.`,
	Examples: []string{
		"mcptape stats fs",
		"mcptape stats ~/.mcptape/*.jsonl --by .status",
		"mcptape stats testdata/load.jsonl --fail-if '.p95 > 500'",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		by := cli.Value(f, "by EXPR", "group by the value of a jq expression", filter.Compile)
		failIf := cli.List(f, "fail-if EXPR", "exit 1 if this jq expression is true of a row", filter.Compile)
		asJSON := f.Bool("json", "print a JSON array")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			runAsFilter(in)
			if len(*failIf) == 0 {
				// A table of the calls so far is what Ctrl-C asks for, but it cannot pass a test.
				in.OnLiveEnd = func(bool) { stopping.isExpected.Store(true) }
			}
			sources, err := in.Resolve(env.Args)
			if err != nil {
				return err
			}
			var table report.Stats
			add := func(call *tape.Call) error { return table.AddBy(*by, call) }
			if err := in.Read(sources, input.Handler{Call: add}); err != nil {
				return err
			}
			rows := table.Rows()
			if !*asJSON {
				report.PrintStats(env.Out, rows)
			} else if err := printJSON(env.Data(), rows); err != nil {
				return err
			}
			return failingRows(env, rows, *failIf)
		}
	},
}

func failingRows(env *cli.Env, rows []*report.StatsRow, conditions []*filter.Expr) (finding error) {
	for _, condition := range conditions {
		for _, row := range rows {
			fails, err := condition.MatchJSON(rawjson.Marshal(row))
			if err != nil {
				return err
			}
			if fails {
				_ = env.Flush() // so that the table comes first
				env.Warnf("%s: %s", row.Title(), condition)
				finding = cli.Finding
			}
		}
	}
	return finding
}
