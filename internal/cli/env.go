package cli

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/term"
)

// An Env is what a command runs with.
type Env struct {
	Args   []string
	Server []string // what followed "--"

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Out is buffered stdout for reports, and Err is stderr.
	Out, Err term.Screen

	buffer   *bufio.Writer
	stderrMu sync.Mutex
}

func newEnv(stdin io.Reader, stdout, stderr io.Writer) *Env {
	env := &Env{
		Stdin:  stdin,
		Stdout: stdout,
		Stderr: stderr,
		Out:    term.ScreenOf(stdout),
		Err:    term.ScreenOf(stderr),
		buffer: bufio.NewWriterSize(stdout, 64<<10),
	}
	env.Out.Writer = env.buffer
	return env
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
	e.stderrMu.Lock()
	defer e.stderrMu.Unlock()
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
	e.stderrMu.Lock()
	defer e.stderrMu.Unlock()
	e.Err.Progress("")
	e.Err.Line("%s: %s", prefix, strings.ReplaceAll(term.SafeLines(message), "\n", "\n  "))
}
