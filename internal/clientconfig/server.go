package clientconfig

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A Server is one entry of a configuration file.
type Server struct {
	Name string
	// Project is the folder that the entry is for, in Claude Code's own file.
	Project string
	Command string
	Args    []string
	URL     string

	// Where the entry's strings are in the file.
	commandSpan span
	argSpans    []span
	argsStart   int // just after the opening bracket, or 0 if the entry has no args
	// If the entry has no args, they go at newArgsAt, with newArgsPrefix before the bracket.
	newArgsAt     int
	newArgsPrefix string
	hasBadArgs    bool // args is not a list of strings
}

type span struct{ start, end int }

// Parse returns the servers in the content of a file. Its name says whether it is TOML.
func Parse(path string, content []byte) ([]Server, error) {
	// Spaces in place of a BOM keep every offset.
	if rest, hasBOM := bytes.CutPrefix(content, []byte("\ufeff")); hasBOM {
		content = append([]byte("   "), rest...)
	}
	parse := parseJSON
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		parse = parseTOML
	}
	servers, err := parse(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return servers, nil
}

// dashes returns the index of the "--" after our own arguments, or -1 if the server is not wrapped.
func (s Server) dashes() int {
	dashes := slices.Index(s.Args, "--")
	if dashes < 0 || dashes == len(s.Args)-1 {
		return -1
	}
	words := append([]string{s.Command}, s.Args[:dashes]...)
	verb := slices.Index(words, "record")
	if verb < 1 || !isMcptape(words[verb-1]) {
		return -1
	}
	return dashes
}

// isMcptape goes by the file name, in a path of any operating system.
func isMcptape(program string) bool {
	name := program[strings.LastIndexAny(program, `/\`)+1:]
	return strings.HasPrefix(name, "mcptape")
}

// IsWrapped reports whether the client starts mcptape record.
func (s Server) IsWrapped() bool { return s.dashes() >= 0 }

// Original returns the server's own command line.
func (s Server) Original() []string {
	if s.IsWrapped() {
		return s.Args[s.dashes()+1:]
	}
	return append([]string{s.Command}, s.Args...)
}
