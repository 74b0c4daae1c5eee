package transport

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// A Command is a user's program, such as an agent, that runs on this process's own streams.
type Command struct {
	tree   tree
	exited chan struct{}
	end    tape.End
}

// StartCommand starts command. Env adds to this process's environment.
// On a terminal it stays in our process group, or else it could not read the keyboard.
func StartCommand(command, env []string, stdin io.Reader, stdout, stderr io.Writer) (*Command, error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdin = stdin
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	start := startTree
	if slices.ContainsFunc([]any{stdin, stdout, stderr}, term.IsTerminal) {
		start = startOnTerminal
	}
	t, err := launch(cmd, start)
	if err != nil {
		return nil, startError(command[0], err)
	}
	c := &Command{tree: t, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the state says it all
		c.end = endOf(cmd.ProcessState)
		close(c.exited)
	}()
	return c, nil
}

// Exited is closed once the command has exited. What it started may still run.
func (c *Command) Exited() <-chan struct{} { return c.exited }

// Wait waits for Exited, and says how the command ended.
func (c *Command) Wait() tape.End {
	<-c.exited
	return c.end
}

// Signal passes on a signal that this process got.
func (c *Command) Signal(sig os.Signal) {
	if !IsClosed(c.exited) {
		c.tree.signal(sig)
	}
}

// KillAfter kills the command unless it exits within wait.
func (c *Command) KillAfter(wait time.Duration) {
	if !ClosesWithin(c.exited, wait) {
		c.Signal(os.Kill)
	}
}

// Sweep ends what a command that has exited left behind in its process group.
func (c *Command) Sweep() {
	c.tree.sweep()
	c.tree.forget()
}
