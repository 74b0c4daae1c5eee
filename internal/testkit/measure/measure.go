// Package measure has what the benchmark programs share.
package measure

import (
	"fmt"
	"log"
	"os"
	"strings"
)

// Must returns value, or ends the program if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// PeakMB returns the most memory that a running process has had resident so far.
// Rusage would mislead: its peak starts at the parent's, and includes the servers that the process waited for.
func PeakMB(pid int) (mb float64, isRunning bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // it is gone once the process has been waited for
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kb float64
	_, err := fmt.Sscan(rest, &kb)
	return kb * 1024 / 1e6, err == nil
}
