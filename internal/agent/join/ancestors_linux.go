package join

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// askAncestors returns the run of the nearest ancestor that knows of one, as far as we may read, or "".
func askAncestors() string {
	ownName, pid := statOf(os.Getpid())
	for pid > 0 {
		name, parent := statOf(pid)
		if name == ownName || strings.HasPrefix(name, "mcptape") {
			if folder := folderHeldBy(pid); folder != "" {
				return folder
			}
		}
		environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
		folder, isKnown := folderIn(lookUpIn(strings.Split(string(environ), "\x00")))
		if isKnown || err != nil {
			return folder
		}
		pid = parent
	}
	return ""
}

// statOf returns a process's name and parent, which is 0 if the process has gone.
func statOf(pid int) (name string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	start, end := bytes.IndexByte(stat, '('), bytes.LastIndexByte(stat, ')')
	if start < 0 || end < start {
		return "", 0
	}
	var state string
	_, _ = fmt.Sscan(string(stat[end+1:]), &state, &parent)
	return string(stat[start+1 : end]), parent
}

// folderHeldBy finds the run of a process that is one, since it keeps its folder open. Its environment would not say.
func folderHeldBy(pid int) string {
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, descriptor := range descriptors {
		if path, err := os.Readlink(descriptor); err == nil && isRunFolder(path) {
			return path
		}
	}
	return ""
}

func lookUpIn(environ []string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, variable := range environ {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value, true
			}
		}
		return "", false
	}
}
