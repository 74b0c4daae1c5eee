package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// A Server is one entry of a configuration file.
type Server struct {
	Name string
	// Project is the folder that the entry is for, in Claude Code's own file.
	Project string
	Command string
	Args    []string
	URL     string

	// Where the entry's strings stand in the file.
	command span
	args    []span
	opening int // just after the bracket of args, or 0 if there is none
	// addAt and addLead say where args would be added, and what would come before the bracket.
	addAt   int
	addLead string
	odd     bool // args is not a list of strings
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
	if verb < 1 || !strings.HasPrefix(words[verb-1][strings.LastIndexAny(words[verb-1], `/\`)+1:], "mcptape") {
		return -1
	}
	return dashes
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

// CannotWrap says why the server cannot be wrapped, or returns nil.
func (s Server) CannotWrap() error {
	switch _, statErr := os.Stat(s.Command); {
	case s.Command == "" && s.URL != "":
		return errors.New("it is remote; run mcptape record --url URL --listen :7000, and point the client there")
	case s.Command == "" || s.odd:
		return errors.New("it needs a command, and args that are a list of strings")
	case statErr != nil && strings.Contains(s.Command, " ") && !strings.ContainsAny(strings.Fields(s.Command + " x")[0], `/\`):
		return errors.New("its command holds arguments too; move those to args")
	}
	return nil
}

// Wrap returns the edits that put program and its arguments, which end before "--", in front of the server.
func (s Server) Wrap(content []byte, program string, own []string) []rawjson.Edit {
	if s.IsWrapped() {
		return s.refresh(content, program, own)
	}
	var literals []string
	for _, word := range append(slices.Clip(own), "--") {
		literals = append(literals, quote(word))
	}
	literals = append(literals, string(content[s.command.start:s.command.end]))
	var insert rawjson.Edit
	switch {
	case s.opening == 0:
		// The spaces inside the brackets tell Unwrap that there was no list.
		insert = rawjson.Edit{Start: s.addAt, End: s.addAt, Text: s.addLead + "[ " + strings.Join(literals, ", ") + " ]"}
	case len(s.args) == 0:
		insert = rawjson.Edit{Start: s.opening, End: s.opening, Text: strings.Join(literals, ", ")}
	default:
		separator := s.separator(content)
		insert = rawjson.Edit{Start: s.args[0].start, End: s.args[0].start, Text: strings.Join(literals, separator) + separator}
	}
	return []rawjson.Edit{{Start: s.command.start, End: s.command.end, Text: quote(program)}, insert}
}

// refresh mends a wrapped entry whose program has gone, and adds --ui if that is now wanted.
func (s Server) refresh(content []byte, program string, own []string) (edits []rawjson.Edit) {
	if _, err := os.Stat(s.Command); err != nil && filepath.IsAbs(s.Command) && s.Args[0] == "record" {
		edits = append(edits, rawjson.Edit{Start: s.command.start, End: s.command.end, Text: quote(program)})
	}
	if at := s.args[s.dashes()].start; slices.Contains(own, "--ui") && !slices.Contains(s.Args[:s.dashes()], "--ui") {
		edits = append(edits, rawjson.Edit{Start: at, End: at, Text: quote("--ui") + s.separator(content)})
	}
	return edits
}

// separator follows the list's own layout.
func (s Server) separator(content []byte) string {
	if before := string(content[s.opening:s.args[0].start]); strings.Contains(before, "\n") {
		return "," + lineEnd(content) + leadingSpace(before[strings.LastIndexByte(before, '\n')+1:])
	}
	return ", "
}

// Unwrap returns the edits that undo Wrap, also after the client has rewritten the file.
func (s Server) Unwrap(content []byte) []rawjson.Edit {
	if !s.IsWrapped() || s.odd {
		return nil
	}
	program := s.args[s.dashes()+1]
	cut := span{s.args[0].start, program.end}
	switch rest := content[program.end:]; {
	case s.dashes()+2 < len(s.args):
		cut.end = s.args[s.dashes()+2].start
	case s.addAt < cut.start && string(content[s.addAt:cut.start]) == s.addLead+"[ " && bytes.HasPrefix(rest, []byte(" ]")):
		cut = span{s.addAt, program.end + len(" ]")}
	case bytes.HasPrefix(bytes.TrimSpace(rest), []byte(",")):
		cut.end += bytes.IndexByte(rest, ',') + 1
	}
	return []rawjson.Edit{{Start: s.command.start, End: s.command.end, Text: string(content[program.start:program.end])}, {Start: cut.start, End: cut.end}}
}

// Apply makes edits, and refuses a result that no longer parses to the same servers.
func Apply(path string, content []byte, edits []rawjson.Edit) ([]byte, error) {
	slices.SortStableFunc(edits, func(a, b rawjson.Edit) int { return a.Start - b.Start })
	edited := rawjson.Apply(content, edits)
	before, _ := Parse(path, content)
	after, err := Parse(path, edited)
	if err != nil || !slices.EqualFunc(before, after, func(a, b Server) bool { return a.Name == b.Name && slices.Equal(a.Original(), b.Original()) }) {
		return nil, fmt.Errorf("%s: its layout is one that cannot be edited safely, so it was left alone", path)
	}
	return edited, nil
}

// quote spells a string alike for JSON and TOML.
func quote(text string) string {
	return strings.ReplaceAll(string(rawjson.Quote(text)), "\x7f", `\u007f`)
}

func leadingSpace(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

func lineEnd(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// lineStart returns the text of offset's line before it.
func lineStart(content []byte, offset int) string {
	return string(content[bytes.LastIndexByte(content[:offset], '\n')+1 : offset])
}
