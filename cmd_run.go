package main

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/agent"
	"github.com/mcptape/mcptape/internal/agent/join"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

var runCommand = &cli.Command{
	Name:        "run",
	Usage:       "[FLAGS] [NAME] -- COMMAND...",
	Summary:     "run an agent, and record all its servers on one tape",
	TakesServer: true,
	Help: `Runs a command, and exits as it does. Each server that it starts as
mcptape record --name NAME -- SERVER, or with --url, is recorded on one new tape
in the tape directory. The tape's name is NAME, or else the command's.`,
	Examples: []string{
		"mcptape run nightly -- python agent.py",
		"mcptape diff nightly~1 nightly",
		"mcptape export nightly --stable -o testdata/nightly.jsonl",
	},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		dir := dirFlag(f)
		return func(env *cli.Env) error {
			if len(env.Server) == 0 || len(env.Args) > 1 {
				return term.Hint(errors.New("run takes a name, and a command after --"),
					"for example: mcptape run nightly -- python agent.py")
			}
			if join.IsTest(join.Find()) {
				env.Warnf("this runs under mcptape test, so its servers join that test")
				return runAgent(env, nil, func() {})
			}
			tapes, err := dir()
			if err != nil {
				return err
			}
			return recordRun(env, tapes, cmp.Or(strings.Join(env.Args, ""), mcp.ServerName(env.Server)))
		}
	},
}

func recordRun(env *cli.Env, tapes tape.Dir, name string) error {
	id := tape.NewID()
	file, err := tapes.Create(name, id, time.Now())
	if err != nil {
		return err
	}
	defer func() {
		_ = file.Close() // only the recorders wrote to it
		if (tape.Entry{Path: file.Name()}).Empty() {
			_ = os.Remove(file.Name())
		}
	}()
	run, err := agent.Record(file.Name(), id)
	if err != nil {
		return err
	}
	defer run.Close()
	return runAgent(env, run.Env(), func() {
		if err := run.Finish(nil); err != nil {
			env.Warn(err)
		}
		for _, failure := range run.Failures() {
			env.Warnf("%s: %s", failure.Server, failure.Why)
		}
		if servers := run.Servers(); len(servers) > 0 {
			env.Warnf("recorded %s as %s, id %s", strings.Join(servers, ", "), name, id)
		} else {
			env.Warn(term.Hint(errors.New(agent.NoRecorder+", so there is no tape"), agent.NoRecorderHint))
		}
	})
}

// runAgent runs the command until it exits, and then calls finish. Signals are for the command to act on.
func runAgent(env *cli.Env, variables []string, finish func()) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, transport.StopSignals...)
	leaveSignalsToChild()
	command, err := transport.StartCommand(env.Server, variables, env.Stdin, env.Stdout, env.Stderr)
	if err != nil {
		return err
	}
	defer command.Sweep()
	for !transport.IsClosed(command.Exited()) {
		select {
		case <-command.Exited():
		case received := <-signals:
			passOn(env, command, received)
			if received != os.Interrupt { // in an interactive agent, Ctrl-C may only end a turn
				command.KillAfter(transport.Grace)
			}
		}
	}
	finish()
	return cli.Exit(command.Wait().Code)
}

// passOn sends a signal to the command, unless it is a Ctrl-C that the terminal has sent there too.
func passOn(env *cli.Env, command *transport.Command, received os.Signal) {
	if received != os.Interrupt || !term.IsTerminal(env.Stdin) {
		command.Signal(received)
	}
}
