package join

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"strings"
)

// ancestorEnvirons yields the environment that each ancestor was started with, nearest first, as far as we may read.
func ancestorEnvirons() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
			environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
			if err != nil || !yield(strings.Split(string(environ), "\x00")) {
				return
			}
		}
	}
}

// parentOf returns 0 if the process has gone.
func parentOf(pid int) (parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	var state string
	_, _ = fmt.Sscan(string(afterName), &state, &parent)
	return parent
}
