//go:build unix

package transport

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/mcptape/mcptape/tape"
)

const terminate = syscall.SIGTERM

// StopSignals are the signals that ask this process to finish. Under nohup, SIGHUP is not one.
var StopSignals = stopSignals()

func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}
}

// A tree is a process group: npx, uvx and sh stand between us and the server.
type tree struct {
	group int
	// alone is set instead for a process that stays in our own group.
	alone *os.Process
}

func startTree(cmd *exec.Cmd) (tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	return tree{group: cmd.Process.Pid}, nil
}

func startOnTerminal(cmd *exec.Cmd) (tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	dieWithParent(cmd.SysProcAttr)
	err := cmd.Start()
	return tree{alone: cmd.Process}, err
}

func (t tree) signal(sig os.Signal) {
	if t.alone != nil {
		_ = t.alone.Signal(sig)
		return
	}
	_ = syscall.Kill(-t.group, sig.(syscall.Signal))
}

// sweep ends what the server left behind. The wait is short because orphans
// that nobody reaps, as in many containers, never leave the group.
func (t tree) sweep() {
	if t.alone != nil || syscall.Kill(-t.group, terminate) != nil {
		return
	}
	for deadline := time.Now().Add(Grace / 4); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if syscall.Kill(-t.group, 0) != nil {
			return
		}
	}
	t.signal(os.Kill)
}

// release lets what is left of the tree run on. A process group does so by itself.
func (t tree) release() {}

func endOf(state *os.ProcessState) tape.End {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return tape.End{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal())}
	}
	return tape.End{Code: state.ExitCode()}
}

// ExitCode returns the code with which a shell, or a recorder, reports an end.
func ExitCode(end tape.End) int {
	if end.Signal != "" {
		return 128 + int(unix.SignalNum(end.Signal))
	}
	return end.Code
}

// shell returns the command that runs line in the system's shell.
func shell(line string) *exec.Cmd { return exec.Command("/bin/sh", "-c", line) }
