package main

import (
	"errors"
	"slices"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
)

var replayCommand = &cli.Command{
	Name:    "replay",
	Usage:   "[FLAGS] TAPE",
	Summary: "be the server, answering from a tape",
	Help: `Answers a client from the tape, over stdio or with --listen over Streamable HTTP,
with the progress, logs and requests that the server sent.

A request is matched by its method and params, or else, with a warning, by its
tool, prompt or resource. Anything else gets an error that names the nearest
recorded call. Over stdio a piped tape is passed as <(...).

` + faultHelp,
	Examples: []string{
		"mcptape replay testdata/fs.jsonl",
		"mcptape replay fs --strict --listen :7000",
		`mcptape replay nightly --server shop --fault 'error=down,times=1 if .name == "pay"'`,
		`mcptape replay <(mcptape filter --edit 'select(.name == "pay") | .error = {code: -32603, message: "down"}' shop)`,
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		strict := f.Bool("strict", "match exactly or not at all, and exit 1 if anything missed")
		listen := listenFlags(f, "serve Streamable HTTP at ADDR, such as :7000")
		serverName, reading, playback := pickServerFlag(f), inputFlags(f), playbackFlags(f)
		return func(env *cli.Env) error {
			options := playback()
			options.Strict = *strict
			options.Server = *serverName
			options.Warnf = env.Warnf
			if slices.ContainsFunc(options.Faults, (*replay.Fault).NeedsHTTP) && !f.Given("listen") {
				return errors.New("--fault: a status needs --listen, since stdio has none")
			}
			in := reading(env)
			in.Strict = true
			source, err := oneTape(in, env.Args)
			if err != nil {
				return err
			}
			if source.Path == "" && !f.Given("listen") {
				return term.Hint(errors.New("replay needs stdin for its client, so the tape cannot come from there"),
					"name a TAPE, or pass a pipe as <(...)")
			}
			file, err := in.Open(source)
			if err != nil {
				return err
			}
			defer file.Close()
			paceGC(16, 12) // the index is nearly all of the heap, and never becomes garbage
			server, err := replay.Load(file, options)
			if err != nil {
				return err
			}
			err = serveReplay(env, server, listen)
			if crash, ok := errors.AsType[replay.Crash](err); ok {
				return cli.Exit(transport.ExitCode(crash.End))
			}
			for _, fault := range options.Faults {
				if fault.Struck() == 0 {
					env.Warnf("the fault '%s' never struck: %s", fault, fault.WhyIdle())
				}
			}
			if err != nil || !*strict || server.Misses() == 0 {
				return err
			}
			env.Warnf("%s missed the tape", term.Count(server.Misses(), "request"))
			return cli.Finding
		}
	},
}

func serveReplay(env *cli.Env, server *replay.Server, listen func() (*transport.Listener, error)) error {
	listener, err := listen()
	if err != nil {
		return err
	}
	ctx := serveUntilStopped()
	if listener != nil {
		env.Warnf("replaying at %s", listener.URL("/mcp"))
		return listener.Serve(ctx, server.Handler(ctx))
	}
	served := make(chan error, 1)
	go func() { served <- server.ServeStdio(env.Stdin, env.LiveData()) }()
	select {
	case err := <-served:
		return err
	case <-replay.Unread(env.Stdout):
		return nil
	case <-ctx.Done():
		return nil
	}
}
