package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/agent"
	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/report/junit"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
)

// This file is not cmd_test.go, since Go would take that for a file of tests.

// interruptWait is how long an agent gets to end after a signal. The whole command has stopLimit.
const interruptWait = 800 * time.Millisecond

var testCommand = &cli.Command{
	Name:        "test",
	Usage:       "[FLAGS] TAPE [-- COMMAND...]",
	Summary:     "test an agent offline: record its servers once, then replay and judge",
	TakesServer: true,
	Help: `Runs a command that starts its servers as mcptape record --name NAME -- SERVER,
or with --url. If TAPE does not exist, it records them there; with $CI set, that
is an error. Otherwise no real server starts, and the tape answers.

It exits 1 if the command fails, a request is not on the tape, a recorded tool
call is not made, or one is made more often than recorded. Lists, pings, probes
and handshakes do not count. The report goes to stderr.

` + faultHelp + `

Without a command, for a test runner, it prints the variables that a recorder
needs to join as one line of JSON, and gives the verdict when its stdin closes.`,
	Examples: []string{
		"mcptape test testdata/refund.jsonl -- python agent.py",
		"mcptape test --record all testdata/refund.jsonl -- python agent.py",
		`mcptape test --var tmp="$dir" testdata/files.jsonl -- ./agent "$dir"`,
		`mcptape test --fault 'tool-error=declined,times=1 if .name == "pay"' testdata/refund.jsonl -- ./agent`,
	},
	Setup: setupTest,
}

func setupTest(f *cli.Flags) func(*cli.Env) error {
	recording := f.Choice("record", "record if there is no tape, add what it lacks, or record afresh", recordChoices...)
	ordered := f.Bool("ordered", "the tool calls must come in the recorded order")
	allowUnused := f.Bool("allow-unused", "a recorded tool call may be left out")
	allowRepeats := f.Bool("allow-repeats", "a tool call may be made more often than recorded")
	asJSON := f.Bool("json", "give the report as one line of JSON")
	junitFile := f.String("junit FILE", "also write the report as JUnit XML")
	dir, playback := dirFlag(f), playbackFlags(f)
	run := func(env *cli.Env) (*agent.Report, error) {
		if len(env.Args) != 1 {
			return nil, term.Hint(errors.New("test takes one tape, and a command after --"),
				"for example: mcptape test testdata/refund.jsonl -- python agent.py")
		}
		if !f.Given("record") {
			*recording = cmp.Or(os.Getenv(recordVariable), *recording)
		}
		options := agent.Options{Replay: playback(), Ordered: *ordered, AllowUnused: *allowUnused, AllowRepeats: *allowRepeats}
		file := &testTape{env: env, dir: dir}
		if err := file.prepare(&options, *recording); err != nil {
			return nil, err
		}
		return runTest(env, options, file, *asJSON)
	}
	return func(env *cli.Env) error {
		if slices.ContainsFunc(env.Args, func(arg string) bool { return arg == *junitFile || fsutil.IsSameFile(arg, *junitFile) }) {
			return errors.New("--junit would overwrite the tape")
		}
		verdict, err := run(env)
		switch {
		case *junitFile != "" && err != nil:
			_ = fsutil.WriteFile(*junitFile, junit.Error("test", err), 0o666) // the first error matters more
		case *junitFile != "":
			err = fsutil.WriteFile(*junitFile, verdict.JUnit(), 0o666)
		}
		if err == nil && !verdict.Passed {
			return cli.Finding
		}
		return err
	}
}

func runTest(env *cli.Env, options agent.Options, file *testTape, asJSON bool) (*agent.Report, error) {
	stopped := untilStopped().Done()
	test, err := agent.Start(options)
	if err != nil {
		return nil, err
	}
	defer test.Close()
	hasCommand := len(env.Server) > 0
	await := awaitRunner
	if hasCommand {
		await = awaitCommand
	}
	failure, err := await(env, test, stopped)
	if err := cmp.Or(err, interruption()); err != nil {
		return nil, err
	}
	verdict, err := test.Judge(failure)
	if err != nil {
		return nil, err
	}
	if err := file.save(test, verdict); err != nil {
		return nil, err
	}
	if !asJSON {
		verdict.Print(env.Err)
	}
	if !asJSON && hasCommand {
		return verdict, nil
	}
	verdict.Calls, err = test.Calls()
	if err != nil {
		return nil, err
	}
	if hasCommand {
		return verdict, printLine(term.DataWriter(env.Err), verdict)
	}
	_ = printLine(env.LiveData(), verdict) // a runner may want only the exit code
	return verdict, nil
}

func printLine(out io.Writer, value any) error {
	_, err := report.UTF8Writer(out).Write(append(rawjson.Marshal(value), '\n'))
	return err
}

// awaitCommand runs the agent, and returns how it failed, or "".
func awaitCommand(env *cli.Env, test *agent.Test, stopped <-chan struct{}) (failure string, err error) {
	command, err := transport.StartCommand(env.Server, test.Env(), env.Stdin, env.Stdout, env.Stderr)
	if err != nil {
		return "", err
	}
	defer command.Sweep()
	select {
	case <-command.Exited():
		if test.Mode != agent.Replaying && term.IsTerminal(env.Stdin) {
			awaitLateSignal() // an agent may exit 0 on Ctrl-C, and half a run must not become the tape
		}
	case <-stopped:
		passOn(env, command, stopping.received)
		command.KillAfter(interruptWait)
	}
	if end := command.Wait(); end.Code != 0 {
		failure = "the command " + end.Describe()
	}
	return failure, test.Finish(stopped)
}

// awaitRunner serves a test runner until it closes our stdin, and returns how its test failed, or "".
func awaitRunner(env *cli.Env, test *agent.Test, stopped <-chan struct{}) (failure string, err error) {
	variables := map[string]string{}
	for _, variable := range test.Env() {
		name, value, _ := strings.Cut(variable, "=")
		variables[name] = value
	}
	if err := printLine(env.LiveData(), map[string]any{"env": variables, "mode": test.Mode}); err != nil {
		return "", err
	}
	if term.IsTerminal(env.Stdin) {
		env.Warnf("no command is given after --, so the test runs until stdin closes")
	}
	type ending struct {
		failure string
		err     error
	}
	ended := make(chan ending, 1)
	go func() {
		failure, err := answerRunner(env, test)
		ended <- ending{failure, err}
	}()
	select {
	case end := <-ended:
		return end.failure, cmp.Or(end.err, test.Finish(stopped))
	case <-stopped:
		return "", test.Finish(stopped)
	}
}

func answerRunner(env *cli.Env, test *agent.Test) (failure string, err error) {
	lines := bufio.NewScanner(env.Stdin)
	for lines.Scan() {
		switch word := strings.TrimSpace(lines.Text()); word {
		case "":
		case "failed":
			failure = "the test itself did not pass"
		case "passed":
			failure = ""
		case "calls":
			calls, err := test.Calls()
			if err != nil {
				return "", err
			}
			_ = printLine(env.LiveData(), map[string]any{"calls": calls}) // a runner that has gone closes stdin too
		default:
			return "", fmt.Errorf("without a command, test reads the words calls, failed and passed on stdin, not %.40q", word)
		}
	}
	return failure, lines.Err()
}
