package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func testApp() *App {
	printArguments := func(env *Env) error {
		env.Out.Line("%q %q", env.Args, env.Server)
		return nil
	}
	return &App{
		Intro:    "A test.",
		Examples: []string{"mcptape show"},
		Commands: []*Command{
			{
				Name:     "show",
				Aliases:  []string{"cat"},
				Usage:    "[TAPE]",
				Summary:  "print a tape",
				Help:     "Prints a tape.\n",
				Examples: []string{"mcptape show a"},
				Setup: func(f *Flags) func(*Env) error {
					f.Bool("json", "print JSON")
					f.String("o,output FILE", "write to FILE")
					f.String("name NAME", "the name")
					f.Choice("format", "the format", "text", "table", "timeline")
					return printArguments
				},
			},
			{
				Name:        "record",
				Summary:     "write a tape",
				TakesServer: true,
				Setup:       func(*Flags) func(*Env) error { return printArguments },
			},
		},
	}
}

// appThatRuns has one command, named "go".
func appThatRuns(run func(*Env) error) *App {
	return &App{Commands: []*Command{{Name: "go", Setup: func(*Flags) func(*Env) error { return run }}}}
}

type result struct {
	code           int
	stdout, stderr string
}

func runLine(app *App, line string) result {
	var stdout, stderr strings.Builder
	code := app.Run(strings.Fields(line), nil, &stdout, &stderr)
	return result{code, stdout.String(), stderr.String()}
}

const appHelp = `A test.

Commands:
  show        print a tape
  record      write a tape

mcptape help COMMAND says more.

Examples:
  mcptape show
`

const showHelp = `Usage: mcptape show [TAPE]
Also: cat

Prints a tape.

Flags:
  --json                   print JSON
  -o, --output FILE        write to FILE
  --name NAME              the name
  --format text|table|timeline
                           the format

Examples:
  mcptape show a
`

func TestRun(t *testing.T) {
	for _, test := range []struct {
		line string
		want result
	}{
		{"show a --json b", result{stdout: `["a" "b"] []` + "\n"}},
		{"cat a", result{stdout: `["a"] []` + "\n"}},
		{"--json -o f show a", result{stdout: `["a"] []` + "\n"}},
		{"show a -- --json", result{stdout: `["a" "--json"] []` + "\n"}},
		{"record a -- server -h", result{stdout: `["a"] ["server" "-h"]` + "\n"}},

		{"", result{code: 2, stderr: appHelp}},
		{"help", result{stdout: appHelp}},
		{"--help", result{stdout: appHelp}},
		{"help help", result{stdout: appHelp}},
		{"help show", result{stdout: showHelp}},
		{"cat a -h", result{stdout: showHelp}},

		{"shwo", result{2, "", "mcptape: unknown command \"shwo\"\nhint: did you mean \"show\"?\n"}},
		{"tape show", result{2, "", "mcptape: unknown command \"tape\"\nhint: mcptape help lists the commands\n"}},
		{"-x -- show", result{2, "", "mcptape: unknown command \"-x\"\nhint: mcptape help lists the commands\n"}},
		{"show --jsno", result{2, "", "mcptape: show has no flag --jsno\nhint: did you mean --json?\n"}},
		{"show -z=1", result{2, "", "mcptape: show has no flag -z\nhint: mcptape help show lists its flags\n"}},
		{"show -o", result{2, "", "mcptape: -o needs a value: --output FILE\n"}},
		{"show -o --json", result{2, "", "mcptape: -o needs a value: --output FILE\n"}},
	} {
		t.Run(test.line, func(t *testing.T) { testkit.Equal(t, runLine(testApp(), test.line), test.want) })
	}
}

func TestRewrite(t *testing.T) {
	app := testApp()
	app.Rewrite = func(args []string) ([]string, error) {
		if args[0] != "print" {
			return nil, errors.New("that verb is gone")
		}
		return []string{"show", "a"}, nil
	}
	testkit.Equal(t, runLine(app, "print"), result{stdout: `["a"] []` + "\n"})
	testkit.Equal(t, runLine(app, "play"), result{code: 2, stderr: "mcptape: that verb is gone\n"})
}

func TestErrorsBecomeExitCodes(t *testing.T) {
	for _, test := range []struct {
		err  error
		want result
	}{
		{nil, result{}},
		{Finding, result{code: 1}},
		{fmt.Errorf("server: %w", Exit(7)), result{code: 7}},
		{errors.New("one\ntwo"), result{code: 2, stderr: "mcptape: one\n  two\n"}},
		{term.Hint(errors.New("no tape"), "record one"), result{code: 2, stderr: "mcptape: no tape\nhint: record one\n"}},
	} {
		testkit.Equal(t, runLine(appThatRuns(func(*Env) error { return test.err }), "go"), test.want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestStdoutThatFails(t *testing.T) {
	r, closedPipe, err := os.Pipe()
	testkit.Must(t, err)
	defer closedPipe.Close()
	testkit.Must(t, r.Close())
	for _, test := range []struct {
		name   string
		stdout io.Writer
		err    error
		want   result
	}{
		{"a full disk is an error", fullDisk{}, nil, result{code: 2, stderr: "mcptape: disk full\n"}},
		{"even after a finding", fullDisk{}, Finding, result{code: 2, stderr: "mcptape: disk full\n"}},
		{"but the command's error wins", fullDisk{}, errors.New("bad"), result{code: 2, stderr: "mcptape: bad\n"}},
		{"a closed pipe is no error", closedPipe, nil, result{}},
		{"and keeps a finding", closedPipe, Finding, result{code: 1}},
	} {
		t.Run(test.name, func(t *testing.T) {
			app := appThatRuns(func(env *Env) error {
				env.Out.Line("report")
				testkit.Equal(t, env.Failure(), nil)
				flushErr := env.Flush()
				testkit.Equal(t, env.Failure(), flushErr)
				return test.err
			})
			var stderr strings.Builder
			code := app.Run([]string{"go"}, nil, test.stdout, &stderr)
			testkit.Equal(t, result{code: code, stderr: stderr.String()}, test.want)
		})
	}
}

func TestStreams(t *testing.T) {
	app := appThatRuns(func(env *Env) error {
		_, _ = fmt.Fprintln(env.Data(), "buffered")
		_, _ = fmt.Fprintln(env.LiveData(), "at once")
		env.Progress("only for a terminal")
		env.Warnf("%d calls", 2)
		return nil
	})
	testkit.Equal(t, runLine(app, "go"), result{0, "at once\nbuffered\n", "mcptape: 2 calls\n"})
}

func TestNearest(t *testing.T) {
	candidates := []string{"record", "redact", "list", "--json", "--normalize"}
	for typed, want := range map[string]string{
		"recxrd": "record",
		"LIST":   "list",
		"red":    "redact",
		"--norm": "--normalize",
		"--jsn":  "--json",
		"li":     "",
		"export": "",
		"":       "",
	} {
		testkit.Equal(t, Nearest(typed, candidates), want)
	}
}
