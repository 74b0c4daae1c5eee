package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/measure"
)

const (
	maxMB = 2000
	// maxIdle is how long a process may use no CPU before it counts as stuck.
	maxIdle = time.Minute
	// tick is the unit of the times in /proc.
	tick = 10 * time.Millisecond
)

// A usage is what one process took, without the servers that it started.
type usage struct {
	cpu    time.Duration
	peakMB float64
}

// watch waits for a process that has started, and kills it if it reaches a limit.
func watch(cmd *exec.Cmd, limit time.Duration) (usage, error) {
	pid := cmd.Process.Pid
	var used usage
	var stopped error
	lastBusy := time.Now()
	for stopped == nil {
		peakMB, isRunning := measure.PeakMB(pid)
		if !isRunning {
			break
		}
		cpu, _ := cpuOf(pid)
		if cpu > used.cpu {
			lastBusy = time.Now()
		}
		used = usage{cpu: cpu, peakMB: peakMB}
		switch {
		case cpu > limit:
			stopped = errors.New("stopped at the CPU limit")
		case peakMB > maxMB:
			stopped = errors.New("stopped at the memory limit")
		case time.Since(lastBusy) > maxIdle:
			stopped = errors.New("stopped because it was stuck")
		}
		time.Sleep(2 * time.Millisecond)
	}
	if stopped != nil {
		_ = cmd.Process.Kill() // it may have ended meanwhile
	}
	_, servers := cpuOf(pid) // /proc has the process until Wait
	_ = cmd.Wait()           // the caller judges the exit code
	used.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime() - servers
	return used, stopped
}

// cpuOf returns the CPU time of a process, and that of the children that it has waited for.
func cpuOf(pid int) (own, children time.Duration) {
	stat := measure.Must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))
	fields := strings.Fields(string(stat))
	field := func(number int) time.Duration { // numbered as in proc_pid_stat(5)
		return time.Duration(measure.Must(strconv.Atoi(fields[number-1]))) * tick
	}
	return field(14) + field(15), field(16) + field(17)
}
