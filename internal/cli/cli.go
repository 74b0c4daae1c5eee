// Package cli runs a table of commands: it parses their arguments, prints their
// help, and turns their errors into messages and exit codes.
package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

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

// Exit is an error that only sets the exit code: the command has said the rest.
type Exit int

// Finding is the exit of a command that did its job and found a difference or fault.
const Finding = Exit(1)

func (e Exit) Error() string { return fmt.Sprintf("exit %d", int(e)) }

// Run runs the command that args name, and returns the exit code.
func (a *App) Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	env := newEnv(stdin, stdout, stderr)
	err := a.dispatch(env, args)
	code, isExit := errors.AsType[Exit](err)
	flushErr := env.Flush()
	lostOutput := flushErr != nil && !isClosedPipe(flushErr)
	switch {
	case lostOutput && (err == nil || isExit):
		env.Warn(flushErr)
		return 2
	case isExit:
		return int(code)
	case err == nil, isClosedPipe(err):
		return 0
	}
	env.Warn(err)
	return 2
}

func (a *App) dispatch(env *Env, args []string) error {
	if a.Rewrite != nil {
		rewritten, err := a.Rewrite(args)
		if err != nil {
			return err
		}
		args = rewritten
	}
	if len(args) == 0 {
		a.printHelp(env.Err)
		return Exit(2)
	}
	if asksForHelp(args[0]) {
		if len(args) == 1 || asksForHelp(args[1]) {
			a.printHelp(env.Out)
			return nil
		}
		args = []string{args[1], "--help"}
	}
	command, args, err := a.splitVerb(args)
	if err != nil {
		return err
	}
	return command.run(env, args)
}

func asksForHelp(arg string) bool { return arg == "help" || isHelpFlag(arg) }

func (c *Command) run(env *Env, args []string) error {
	flags := newFlags(c.Name)
	run := c.Setup(flags)
	positional, afterDashes, err := flags.parse(args)
	if errors.Is(err, errHelp) {
		c.printHelp(env.Out, flags)
		return nil
	}
	if err != nil {
		return err
	}
	env.Args = positional
	if c.TakesServer {
		env.Server = afterDashes
	} else {
		env.Args = append(env.Args, afterDashes...)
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

// splitVerb returns the command that args name, and its arguments. Flags may come before the verb.
func (a *App) splitVerb(args []string) (*Command, []string, error) {
	startsWithFlag := strings.HasPrefix(args[0], "-")
	for i, arg := range args {
		if command := a.Find(arg); command != nil {
			return command, slices.Delete(slices.Clone(args), i, i+1), nil
		}
		if arg == "--" || !startsWithFlag {
			break
		}
	}
	return nil, nil, a.unknownCommand(args[0])
}

func (a *App) unknownCommand(verb string) error {
	var names []string
	for _, command := range a.Commands {
		names = append(names, command.Name)
	}
	err := fmt.Errorf("unknown command %q", verb)
	if near := Nearest(verb, names); near != "" {
		return term.Hint(err, "did you mean %q?", near)
	}
	return term.Hint(err, "%s help lists the commands", Program)
}
