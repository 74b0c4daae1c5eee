package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/tape"
)

var showCommand = &cli.Command{
	Name:    "show",
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "print a timeline of calls, or one call in full",
	Help: `Prints each call with its latency and outcome, and the server's stderr and stray
stdout where they happened. ← marks a request of the server's own.

` + tapeHelp,
	Examples: []string{
		"mcptape show",
		"mcptape show fs --call 7",
		"mcptape show fs --json | jq '.calls[] | {label, status, latency_ms}'",
		"mcptape show --follow --select '.latency_ms > 500'",
		"grep read_file bug.jsonl | mcptape show",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		number := f.Int("call N", "print call N in full", 0, 1)
		asJSON := f.Bool("json", "print {sessions, calls}, or with --call that call")
		follow := f.Bool("f,follow", "go on for as long as the tape is being recorded")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			in.Follow = *follow
			runAsFilter(in)
			sources, err := in.Resolve(env.Args)
			switch {
			case err != nil:
				return err
			case *number > 0:
				return showCall(env, in, sources, *number, *asJSON)
			case *asJSON:
				document := report.Document{Out: env.Data()}
				if err := in.InOrder(sources, document.Add, nil); err != nil {
					return err
				}
				return document.Finish()
			}
			timeline := report.Timeline{Out: env.Out, CallsOnly: in.Select != nil}
			waiting := timeline.Waiting
			if in.Select != nil {
				waiting = nil
			}
			add := func(entry input.Entry) error {
				timeline.Add(entry)
				return env.Failure()
			}
			if err := in.InOrder(sources, add, waiting); err != nil {
				return err
			}
			timeline.Finish()
			return nil
		}
	},
}

func showCall(env *cli.Env, in *input.Input, sources []input.Source, number int, asJSON bool) error {
	var found *tape.Call
	calls := 0
	err := in.Read(sources, input.Handler{KeepRelated: true, Call: func(call *tape.Call) error {
		calls = max(calls, call.N)
		if call.N == number {
			found = call
		}
		if found != nil && found.Answer.Line != nil {
			return io.EOF
		}
		return nil
	}})
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case found == nil:
		return fmt.Errorf("there is no call %d; the last is %d", number, calls)
	case asJSON:
		return printJSON(env.Data(), found)
	}
	report.PrintCall(env.Out, found)
	return nil
}
