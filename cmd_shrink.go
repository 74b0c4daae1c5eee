package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

var shrinkCommand = &cli.Command{
	Name:        "shrink",
	Usage:       "[FLAGS] TAPE -- SERVER...   or   --url URL",
	Summary:     "find the fewest calls that still make a server fail",
	TakesServer: true,
	Help: `Writes the smallest tape that makes the server fail in the same way: the same
crash, a timeout of the same call, or with --until a live call for which a jq
expression is true. It exits 1 if the whole tape does not fail.

The calls are really executed, many times over, each time on a fresh server.`,
	Examples: []string{
		"mcptape shrink latest -o bug.jsonl -- ./server",
		`mcptape shrink long.jsonl --until '.error.code == -32603' --setup 'rm -f db.json' -- ./server`,
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		until := cli.Value(f, "until EXPR", "the failure is a live call for which this jq expression is true",
			filter.Compile)
		maxRuns := f.Int("max-runs N", "stop after N runs (default 200)", 200, 1)
		output := f.String("o,output FILE", "write the tape to FILE, not to stdout")
		serverName := pickServerFlag(f)
		reading, server, rules := inputFlags(f), serverFlags(f), ruleFlags(f)
		return func(env *cli.Env) error {
			live, err := server(env)
			if err != nil {
				return err
			}
			if err := checkReplaceable(*output); err != nil {
				return err
			}
			in := reading(env)
			in.Strict = true
			source, err := oneTape(in, env.Args)
			if err != nil {
				return err
			}
			t, err := in.Load(source)
			if err != nil {
				return err
			}
			if err := t.KeepServer(*serverName); err != nil {
				return err
			}
			secrets := live.withSecrets(redact.Options{Environ: os.Environ()})
			checker := &check.Checker{Player: live.player(env, rules), Redact: secrets}
			return shrink(env, checker, t, check.ShrinkOptions{Until: *until, MaxRuns: *maxRuns}, *output)
		}
	},
}

func shrink(env *cli.Env, checker *check.Checker, t *input.Tape, options check.ShrinkOptions, output string) error {
	options.OnRun = func(runs, calls int) {
		env.Progress(fmt.Sprintf("run %d of at most %d, %s left", runs+1, options.MaxRuns, term.Count(calls, "call")))
	}
	shrunk, err := checker.Shrink(untilStopped(), t, options)
	env.Progress("")
	switch {
	case err != nil && shrunk.Failure == "":
		return err
	case shrunk.Failure == "":
		env.Warn(term.Hint(errors.New("the server does not fail on this tape"),
			"--until EXPR says what counts as failing, beyond a crash or a timeout"))
		return cli.Finding
	}
	env.Warnf("%d of %s, after %s: %s",
		len(shrunk.Calls), term.Count(shrunk.Before, "call"), term.Count(shrunk.Runs, "run"), shrunk.Failure)
	if !shrunk.Minimal {
		env.Warnf("stopped early, so fewer calls may do")
	}
	// After an error or an interruption, the best tape so far is still worth having.
	writeErr := writeTo(env, output, func(out io.Writer) error { return shrunk.Write(t, tape.NewWriter(out).Write) })
	return cmp.Or(writeErr, err)
}
