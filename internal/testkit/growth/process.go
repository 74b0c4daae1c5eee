package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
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
//
// Rusage alone would mislead: its peak starts at this program's, and both its
// figures include the servers that the process has waited for.
func watch(cmd *exec.Cmd, limit time.Duration) (usage, error) {
	pid := cmd.Process.Pid
	var used usage
	var stopped error
	lastBusy := time.Now()
	for stopped == nil {
		peakMB, isRunning := peakOf(pid)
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

// peakOf returns the most memory that a process has had resident so far.
func peakOf(pid int) (mb float64, isRunning bool) {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	_, rest, found := strings.Cut(string(status), "VmHWM:")
	if !found {
		return 0, false
	}
	kb := must(strconv.ParseFloat(strings.Fields(rest)[0], 64))
	return kb * 1024 / 1e6, true
}

// cpuOf returns the CPU time of a process, and that of the children that it has waited for.
func cpuOf(pid int) (own, children time.Duration) {
	stat := must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))
	fields := strings.Fields(string(stat))
	field := func(number int) time.Duration { // numbered as in proc_pid_stat(5)
		return time.Duration(must(strconv.Atoi(fields[number-1]))) * tick
	}
	return field(14) + field(15), field(16) + field(17)
}
