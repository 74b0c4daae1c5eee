package main

import (
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/viewer"
)

var viewCommand = &cli.Command{
	Name:    "view",
	Usage:   "[FLAGS] [TAPE...]",
	Summary: "watch tapes in a browser, live",
	Help: `Serves a page with the calls of the given tapes, or of the whole tape directory,
where new recordings appear as they start. It listens on loopback only, and the
URL holds a token that is kept in the tape directory. If a recorder with --ui is
serving the directory already, view prints that URL and ends.`,
	Examples: []string{
		"mcptape view",
		"mcptape view good.jsonl bad.jsonl",
		"ssh host mcptape export --follow | mcptape view -",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		port := portFlag(f)
		noOpen := f.Bool("no-open", "do not open the browser")
		reading := inputFlags(f)
		return func(env *cli.Env) error {
			in := reading(env)
			var sources []input.Source
			var err error
			if len(env.Args) > 0 {
				sources, err = in.Resolve(env.Args)
				if err != nil {
					return err
				}
			}
			v, err := viewer.New(in, sources)
			if err != nil {
				return err
			}
			announce := func(url string) {
				env.Out.Line("%s", url)
				_ = env.Flush() // reported when the command ends
				if !*noOpen && env.Out.IsTerminal {
					viewer.OpenBrowser(url)
				}
			}
			listener, err := viewer.Listen(*port)
			if err != nil && sources == nil && v.IsServedAt(*port) {
				announce(v.URL(*port))
				return nil
			} else if err != nil && !f.Given("port") {
				listener, err = viewer.Listen(0)
			}
			if err != nil {
				return err
			}
			ctx := serveUntilStopped()
			announce(v.URL(listener.Port()))
			return v.Serve(ctx, listener)
		}
	},
}
