package transport

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/mcptape/mcptape/tape"
)

const terminate = syscall.SIGTERM

// StopSignals are the signals that ask this process to finish.
var StopSignals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// A tree is a job object, which Windows also ends if this process is killed.
type tree struct {
	job     windows.Handle
	process *os.Process
}

func startTree(cmd *exec.Cmd) (tree, error) {
	if cmd.Err == nil && isBatchFile(cmd.Path) {
		line, err := batchCommandLine(cmd.Path, cmd.Args[1:])
		if err != nil {
			return tree{}, err
		}
		viaShell := shell(line)
		cmd.Path, cmd.SysProcAttr = viaShell.Path, viaShell.SysProcAttr
	}
	if err := cmd.Start(); err != nil {
		return tree{}, err
	}
	return tree{enclose(cmd.Process.Pid), cmd.Process}, nil
}

// startOnTerminal needs nothing special here: a job shares its console.
func startOnTerminal(cmd *exec.Cmd) (tree, error) { return startTree(cmd) }

// isBatchFile reports whether Windows runs path through cmd.exe, as it does npx.cmd.
func isBatchFile(path string) bool {
	return slices.Contains([]string{".cmd", ".bat"}, strings.ToLower(filepath.Ext(path)))
}

// enclose returns 0 where jobs are not allowed; then only the server itself can be ended.
func enclose(pid int) windows.Handle {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0
	}
	setLimits(job, windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err == nil {
		_ = windows.AssignProcessToJobObject(job, process)
		_ = windows.CloseHandle(process)
	}
	return job
}

func setLimits(job windows.Handle, flags uint32) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

// signal ends the server at once, and sweep the rest: Windows has no gentler way.
func (t tree) signal(os.Signal) { _ = t.process.Kill() }

func (t tree) sweep() { _ = windows.CloseHandle(t.job) }

// release lets what is left of the tree run on.
func (t tree) release() {
	setLimits(t.job, 0)
	_ = windows.CloseHandle(t.job)
}

func endOf(state *os.ProcessState) tape.End { return tape.End{Code: state.ExitCode()} }

// ExitCode returns the code that reports an end. A signal has none here.
func ExitCode(end tape.End) int {
	if end.Signal != "" {
		return 1
	}
	return end.Code
}

// shell returns the command that runs line in the system's shell.
func shell(line string) *exec.Cmd {
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /e:on /v:off /s /c "` + line + `"`}
	return cmd
}
