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

// When Wrap has to add a list of args, it puts spaces inside the brackets. They tell Unwrap to remove the list.
const (
	addedListOpen  = "[ "
	addedListClose = " ]"
)

// CannotWrap says why the server cannot be wrapped, or returns nil.
func (s Server) CannotWrap() error {
	switch {
	case s.Command == "" && s.URL != "":
		return errors.New("it is remote; run mcptape record --url URL --listen :7000, and point the client there")
	case s.Command == "" || s.hasBadArgs:
		return errors.New("it needs a command, and args that are a list of strings")
	case holdsArguments(s.Command):
		return errors.New("its command holds arguments too; move those to args")
	}
	return nil
}

// holdsArguments tells a command line, such as "npx server", from a path with spaces.
func holdsArguments(command string) bool {
	if !strings.Contains(command, " ") || exists(command) {
		return false
	}
	words := strings.Fields(command)
	startsWithPath := len(words) > 0 && strings.ContainsAny(words[0], `/\`)
	return !startsWithPath
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Wrap returns the edits that put program and its arguments, which end before "--", in front of the server.
func (s Server) Wrap(content []byte, program string, own []string) []rawjson.Edit {
	if s.IsWrapped() {
		return s.refresh(content, program, own)
	}
	var literals []string
	for _, word := range own {
		literals = append(literals, quote(word))
	}
	literals = append(literals, quote("--"), s.commandSpan.in(content))
	return []rawjson.Edit{s.commandSpan.replace(quote(program)), s.prependArgs(content, literals)}
}

func (s Server) prependArgs(content []byte, literals []string) rawjson.Edit {
	switch {
	case s.argsStart == 0:
		return insert(s.newArgsAt, s.newArgsPrefix+addedListOpen+strings.Join(literals, ", ")+addedListClose)
	case len(s.argSpans) == 0:
		return insert(s.argsStart, strings.Join(literals, ", "))
	}
	separator := s.separator(content)
	return insert(s.argSpans[0].start, strings.Join(literals, separator)+separator)
}

// refresh repairs a wrapped entry whose program has gone, and adds --ui if own has it.
func (s Server) refresh(content []byte, program string, own []string) (edits []rawjson.Edit) {
	startsMcptapeByPath := filepath.IsAbs(s.Command) && s.Args[0] == "record"
	if startsMcptapeByPath && !exists(s.Command) {
		edits = append(edits, s.commandSpan.replace(quote(program)))
	}
	dashes := s.dashes()
	if slices.Contains(own, "--ui") && !slices.Contains(s.Args[:dashes], "--ui") {
		edits = append(edits, insert(s.argSpans[dashes].start, quote("--ui")+s.separator(content)))
	}
	return edits
}

// separator returns what goes between two args, in the list's own layout.
func (s Server) separator(content []byte) string {
	first := s.argSpans[0].start
	isOnOwnLine := bytes.Contains(content[s.argsStart:first], []byte("\n"))
	if isOnOwnLine {
		return "," + lineEnd(content) + leadingSpace(lineBefore(content, first))
	}
	return ", "
}

// Unwrap returns the edits that undo Wrap, also after the client has rewritten the file.
func (s Server) Unwrap(content []byte) []rawjson.Edit {
	if !s.IsWrapped() || s.hasBadArgs {
		return nil
	}
	program := s.argSpans[s.dashes()+1]
	return []rawjson.Edit{s.commandSpan.replace(program.in(content)), s.addedByWrap(content).replace("")}
}

// addedByWrap returns the span of our own args, the "--" and the server's program.
func (s Server) addedByWrap(content []byte) span {
	program := s.dashes() + 1
	start := s.argSpans[0].start
	if program+1 < len(s.argSpans) {
		return span{start, s.argSpans[program+1].start}
	}
	end := s.argSpans[program].end
	rest := content[end:]
	opensAddedList := s.newArgsAt < start && string(content[s.newArgsAt:start]) == s.newArgsPrefix+addedListOpen
	if opensAddedList && bytes.HasPrefix(rest, []byte(addedListClose)) {
		return span{s.newArgsAt, end + len(addedListClose)}
	}
	hasTrailingComma := bytes.HasPrefix(bytes.TrimSpace(rest), []byte(","))
	if hasTrailingComma {
		end += bytes.IndexByte(rest, ',') + 1
	}
	return span{start, end}
}

// Apply makes edits, and refuses a result that does not parse to the same servers.
func Apply(path string, content []byte, edits []rawjson.Edit) ([]byte, error) {
	slices.SortStableFunc(edits, func(a, b rawjson.Edit) int { return a.Start - b.Start })
	edited := rawjson.Apply(content, edits)
	before, _ := Parse(path, content)
	after, err := Parse(path, edited)
	if err != nil || !slices.EqualFunc(before, after, isSameServer) {
		return nil, fmt.Errorf("%s: its layout is one that cannot be edited safely, so it was left alone", path)
	}
	return edited, nil
}

func isSameServer(a, b Server) bool {
	return a.Name == b.Name && slices.Equal(a.Original(), b.Original())
}

func (s span) in(content []byte) string { return string(content[s.start:s.end]) }

func (s span) replace(text string) rawjson.Edit {
	return rawjson.Edit{Start: s.start, End: s.end, Text: text}
}

func insert(offset int, text string) rawjson.Edit { return span{offset, offset}.replace(text) }

// quote returns a string literal that is valid in both JSON and TOML.
func quote(text string) string {
	return strings.ReplaceAll(string(rawjson.Quote(text)), "\x7f", `\u007f`)
}
