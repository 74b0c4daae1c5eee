// Package cli runs a table of commands: it parses their arguments, prints their
// help, and turns their errors into messages and exit codes.
package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/term"
)

// Program is the name that messages start with.
const Program = "mcptape"

// A Command is one verb.
type Command struct {
	Name    string
	Aliases []string
	Usage   string // what follows the verb
	Summary string // one line, for the list of commands
	Help    string
	// Examples end the help, one command line each.
	Examples []string
	// TakesServer means that what follows "--" is a server's command.
	TakesServer bool
	// Setup declares the flags, and returns what to run once they are parsed.
	Setup func(*Flags) func(*Env) error
}

// An App is a table of commands.
type App struct {
	Intro    string
	Examples []string
	Commands []*Command
	// Rewrite, if set, may change the arguments before they are parsed.
	Rewrite func(args []string) ([]string, error)
}

// An Env is what a command runs with.
type Env struct {
	Args   []string
	Server []string // what followed "--"

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Out is buffered stdout for reports, and Err is stderr.
	Out, Err term.Screen

	buffer  *bufio.Writer
	warning sync.Mutex
}

// Data returns buffered stdout for tapes and JSON, which is made safe if it is a terminal.
func (e *Env) Data() io.Writer { return term.DataWriter(e.Out) }

// LiveData is Data without a buffer.
func (e *Env) LiveData() io.Writer {
	return term.DataWriter(term.Screen{Writer: e.Stdout, IsTerminal: e.Out.IsTerminal})
}

// Failure returns the error of an earlier write to buffered stdout, if any.
func (e *Env) Failure() error {
	_, err := e.buffer.Write(nil)
	return err
}

// Progress says on a terminal what is going on; "" clears that. It is safe for concurrent use.
func (e *Env) Progress(text string) {
	e.warning.Lock()
	defer e.warning.Unlock()
	e.Err.Progress(text)
}

// Flush writes what is buffered for stdout. A failure is reported again when the command ends.
func (e *Env) Flush() error { return e.buffer.Flush() }

// Warnf prints a message to stderr. It is safe for concurrent use.
func (e *Env) Warnf(format string, args ...any) { e.print(Program, fmt.Sprintf(format, args...)) }

// Warn prints an error that does not end the command.
func (e *Env) Warn(err error) {
	e.print(Program, err.Error())
	if hint := term.HintOf(err); hint != "" {
		e.print("hint", hint)
	}
}

func (e *Env) print(prefix, message string) {
	e.warning.Lock()
	defer e.warning.Unlock()
	e.Err.Progress("")
	e.Err.Line("%s: %s", prefix, strings.ReplaceAll(term.SafeLines(message), "\n", "\n  "))
}

// Exit is an error that only sets the exit code: the command has said the rest.
type Exit int

// Finding is the exit of a command that did its job and found a difference or fault.
const Finding = Exit(1)

func (e Exit) Error() string { return fmt.Sprintf("exit %d", int(e)) }

// Run runs the command that args name, and returns the exit code.
func (a *App) Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	env := &Env{Stdin: stdin, Stdout: stdout, Stderr: stderr, Out: term.ScreenOf(stdout), Err: term.ScreenOf(stderr)}
	env.buffer = bufio.NewWriterSize(stdout, 64<<10)
	env.Out.Writer = env.buffer
	err := a.dispatch(env, args)
	code, decided := errors.AsType[Exit](err)
	if flushErr := env.Flush(); flushErr != nil && !isClosedPipe(flushErr) && (err == nil || decided) {
		err, decided = flushErr, false
	}
	switch {
	case decided:
		return int(code)
	case err == nil, isClosedPipe(err):
		return 0
	}
	env.Warn(err)
	return 2
}

func (a *App) dispatch(env *Env, args []string) (err error) {
	if a.Rewrite != nil {
		if args, err = a.Rewrite(args); err != nil {
			return err
		}
	}
	if len(args) == 0 {
		a.printHelp(env.Err)
		return Exit(2)
	}
	if args[0] == "help" || isHelpFlag(args[0]) {
		if len(args) == 1 || args[1] == "help" || isHelpFlag(args[1]) {
			a.printHelp(env.Out)
			return nil
		}
		args = []string{args[1], "--help"}
	}
	command, args, err := a.find(args)
	if err != nil {
		return err
	}
	flags := newFlags(command.Name)
	run := command.Setup(flags)
	switch env.Args, env.Server, err = flags.parse(args); {
	case errors.Is(err, errHelp):
		command.printHelp(env.Out, flags)
		return nil
	case err != nil:
		return err
	case !command.TakesServer:
		env.Args, env.Server = append(env.Args, env.Server...), nil
	}
	return run(env)
}

// Find returns the command with the given name or alias, or nil.
func (a *App) Find(verb string) *Command {
	for _, command := range a.Commands {
		if command.Name == verb || slices.Contains(command.Aliases, verb) {
			return command
		}
	}
	return nil
}

// find returns the command that args name, and its arguments. Flags may stand before the verb.
func (a *App) find(args []string) (*Command, []string, error) {
	var names []string
	for _, command := range a.Commands {
		names = append(names, command.Name)
	}
	for i, arg := range args {
		if command := a.Find(arg); command != nil {
			return command, slices.Delete(slices.Clone(args), i, i+1), nil
		}
		if arg == "--" || !strings.HasPrefix(args[0], "-") {
			break
		}
	}
	err := fmt.Errorf("unknown command %q", args[0])
	if near := Nearest(args[0], names); near != "" {
		return nil, nil, term.Hint(err, "did you mean %q?", near)
	}
	return nil, nil, term.Hint(err, "%s help lists the commands", Program)
}
