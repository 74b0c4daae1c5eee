package transport

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"time"

	"github.com/mcptape/mcptape/tape"
)

const (
	// Grace is how long a server gets at each step of being stopped.
	Grace = 2 * time.Second
	// abortWait takes the place of Grace when the user is waiting for this process to end.
	abortWait = 300 * time.Millisecond
)

// A Process is a server, with all that it starts in turn.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	tree   tree
	exited chan struct{}
	end    tape.End
}

// Start starts command. Env adds to this process's environment.
func Start(command, env []string) (*Process, error) {
	var ours, theirs [3]*os.File
	defer closeAll(theirs[:])
	for i := range ours {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ours[:])
			return nil, err
		}
		if i == 0 { // stdin
			ours[i], theirs[i] = w, r
		} else {
			ours[i], theirs[i] = r, w
		}
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin = theirs[0]
	cmd.Stdout = theirs[1]
	cmd.Stderr = theirs[2]
	if env != nil {
		cmd.Env = append(os.Environ(), env...)
	}
	tree, err := launch(cmd, startTree)
	if err != nil {
		closeAll(ours[:])
		return nil, startError(command[0], err)
	}
	stdout, stderr := &output{file: ours[1]}, &output{file: ours[2]}
	p := &Process{Stdin: ours[0], Stdout: stdout, Stderr: stderr, tree: tree, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the state says it all
		p.end = endOf(cmd.ProcessState)
		tree.sweep()
		tree.forget()
		_ = p.Stdin.Close() // a descendant may hold it, and not read
		stdout.serverGone()
		stderr.serverGone()
		close(p.exited)
	}()
	return p, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

func startError(program string, err error) error {
	if execErr, ok := errors.AsType[*exec.Error](err); ok {
		err = execErr.Err
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot start %s: %w", program, err)
}

// Exited is closed once the server has exited and its descendants are gone.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for Exited, and says how the server ended.
func (p *Process) Wait() tape.End {
	<-p.exited
	return p.end
}

// Stop ends the server in the order that the protocol asks for: it closes stdin, and
// after each wait sends SIGTERM and then SIGKILL. Before a signal it calls givingUp, if that is set.
func (p *Process) Stop(wait time.Duration, givingUp func()) {
	_ = p.Stdin.Close()
	if closesInTime(p.exited, wait) {
		return
	}
	if givingUp != nil {
		givingUp()
	}
	p.signal(terminate)
	if !closesInTime(p.exited, Grace) {
		p.signal(os.Kill)
	}
}

// Interrupt sends sig to the whole tree, and kills what is left after Grace.
func (p *Process) Interrupt(sig os.Signal) {
	p.signal(sig)
	if !ClosesWithin(p.exited, Grace) {
		p.signal(os.Kill)
	}
}

// abort takes the steps of Stop quickly, and waits for no reader.
func (p *Process) abort() {
	_ = p.Stdin.Close()
	for _, sig := range []os.Signal{terminate, os.Kill} {
		if !ClosesWithin(p.exited, abortWait) {
			p.signal(sig)
		}
	}
}

func (p *Process) signal(sig os.Signal) {
	if !IsClosed(p.exited) { // or its number may be another's
		p.tree.signal(sig)
	}
}
