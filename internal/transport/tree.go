package transport

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
)

// running holds the trees that KillAll would kill.
var running = struct {
	sync.Mutex
	trees map[tree]bool
}{trees: map[tree]bool{}}

// KillAll at once kills each process that was started here and still runs, with its descendants.
func KillAll() {
	running.Lock()
	defer running.Unlock()
	for t := range running.trees {
		t.signal(os.Kill)
	}
}

// launch starts cmd as a tree, which the caller must forget when it has ended.
func launch(cmd *exec.Cmd, start func(*exec.Cmd) (tree, error)) (tree, error) {
	running.Lock()
	defer running.Unlock()
	t, err := start(cmd)
	if err == nil {
		running.trees[t] = true
	}
	return t, err
}

func (t tree) forget() {
	running.Lock()
	defer running.Unlock()
	delete(running.trees, t)
}

// RunShell runs line in the system's shell. Env adds to this process's environment.
// If ctx ends first, the whole tree is stopped. Otherwise what line left running stays.
func RunShell(ctx context.Context, line string, env []string, output io.Writer) error {
	cmd := shell(line)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.WaitDelay = drainWait // a daemon may hold the pipe
	t, err := launch(cmd, startTree)
	if err != nil {
		return err
	}
	defer t.forget()

	exited := make(chan struct{})
	go func() {
		defer close(exited)
		err = cmd.Wait()
	}()
	select {
	case <-exited:
	case <-ctx.Done():
		t.sweep()
		t.signal(os.Kill)
		<-exited
		return context.Cause(ctx)
	}
	t.release()
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return err
}
