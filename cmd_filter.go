package main

import (
	"errors"
	"io"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

var filterCommand = &cli.Command{
	Name:    "filter",
	Usage:   "[FLAGS] EXPR [TAPE...]",
	Summary: "keep or rewrite calls with jq, and write a tape",
	Help: `Writes a tape of the calls for which EXPR is true, with their notifications, the
header, rules and handshake, so that it still replays and checks. A call is
written when it ends. An expression sees

  {n, session, server, time, from, id, method, name, label, status, latency_ms, params, result, error}

--edit rewrites the params, result or error of the calls that are kept; where
it gives no output, the call stays as it is. With --edit, EXPR may be left out.`,
	Examples: []string{
		`mcptape filter '.name == "read_file"' fs`,
		`mcptape filter '.status != "ok" or .latency_ms > 1000' fs | mcptape show`,
		`mcptape filter --edit 'select(.name == "pay") | .error = {code: -32603, message: "down"}' shop -o outage.jsonl`,
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		edit := cli.Value(f, "edit EXPR", "rewrite each kept call with a jq expression", filter.Compile)
		output := f.String("o,output FILE", "write to FILE, not to stdout")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in, args := reading(env), env.Args
			runAsFilter(in)
			isOptional := *edit != nil || in.Select != nil
			if len(args) == 0 && !isOptional {
				return term.Hint(errors.New("filter needs an expression"),
					`for example: mcptape filter '.status == "error"' latest`)
			}
			if len(args) > 0 && (!isOptional || !in.IsTape(args[0])) {
				expr, err := filter.Compile(args[0])
				if err != nil && in.IsTape(args[0]) {
					return term.Hint(err, "the expression comes before the tape")
				} else if err != nil {
					return err
				}
				in.Select = append(in.Select, expr)
				args = args[1:]
			}
			sources, err := in.Resolve(args)
			if err != nil {
				return err
			}
			return writeTo(env, *output, func(out io.Writer) error {
				excerpt := &input.Excerpt{Edit: *edit, Write: tape.NewWriter(out).Write}
				err := in.Read(sources, excerpt.Handler())
				if err == nil && *edit != nil && excerpt.Edited == 0 {
					env.Warnf("--edit changed no call: `%s`", *edit)
				}
				return err
			})
		}
	},
}
