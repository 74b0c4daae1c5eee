package transport

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/tape"
)

const (
	// Grace is how long a server gets at each step of being stopped.
	Grace = 2 * time.Second
	// drainWait ends the output of a dead server whose pipe a runaway descendant holds open.
	drainWait = 250 * time.Millisecond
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
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	if env != nil {
		cmd.Env = append(os.Environ(), env...)
	}
	tree, err := startTree(cmd)
	if err != nil {
		closeAll(ours[:])
		return nil, startError(command[0], err)
	}
	stdout, stderr := &output{File: ours[1]}, &output{File: ours[2]}
	p := &Process{Stdin: ours[0], Stdout: stdout, Stderr: stderr, tree: tree, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the state says it all
		p.end = endOf(cmd.ProcessState)
		tree.sweep()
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

// Stop ends the server in the order that the protocol asks for: it closes
// stdin, and after each wait sends SIGTERM and then SIGKILL.
func (p *Process) Stop(wait time.Duration) {
	_ = p.Stdin.Close()
	if !p.exitsWithin(wait) {
		p.Interrupt(terminate)
	}
}

// Interrupt sends sig to the whole tree, and kills what is left after Grace.
func (p *Process) Interrupt(sig os.Signal) {
	if p.exitsWithin(0) {
		return
	}
	p.tree.signal(sig)
	if !p.exitsWithin(Grace) {
		p.tree.signal(os.Kill)
	}
}

func (p *Process) exitsWithin(wait time.Duration) bool {
	select {
	case <-p.exited:
	case <-time.After(wait):
	}
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// An output is a server's stdout or stderr. What the server wrote is always
// read in full, however slowly; only silence after its death ends it early.
type output struct {
	*os.File
	gone atomic.Bool
}

func (o *output) serverGone() {
	o.gone.Store(true)
	_ = o.SetReadDeadline(time.Now().Add(drainWait))
}

func (o *output) Read(p []byte) (int, error) {
	for {
		wasGone := o.gone.Load()
		if wasGone {
			_ = o.SetReadDeadline(time.Now().Add(drainWait))
		}
		n, err := o.File.Read(p)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		} else if wasGone {
			return n, io.EOF
		}
	}
}
