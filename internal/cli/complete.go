package cli

import (
	"slices"
	"strings"
	"unicode"
)

// filesToo is the last candidate when the shell should offer file names as well.
const filesToo = ":files"

// A completer returns the candidates for a command's arguments, and whether file names are candidates too.
type completer = func(command *Command, words []string) (candidates []string, files bool)

// Complete returns the candidates for the last of words, each with a tab and a
// description if it has one. Arguments supplies those that are not verbs or flags.
func (a *App) Complete(words []string, arguments completer) []string {
	typed := words[len(words)-1]
	candidates, files := a.candidates(words, arguments)
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool {
		word, _, _ := strings.Cut(candidate, "\t")
		return word == "" || !strings.HasPrefix(word, typed) || strings.ContainsFunc(word, isUnsafeInShell)
	})
	slices.Sort(candidates)
	candidates = slices.Compact(candidates)
	if files {
		candidates = append(candidates, filesToo)
	}
	return candidates
}

// isUnsafeInShell reports whether r may be shell syntax. A tape's name may have been chosen by anyone.
func isUnsafeInShell(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@+", r)
}

func (a *App) candidates(words []string, arguments completer) (candidates []string, files bool) {
	before := words[:len(words)-1]
	if len(before) == 0 || before[0] == "help" {
		for _, command := range a.Commands {
			candidates = append(candidates, command.Name+"\t"+command.Summary)
		}
		return candidates, false
	}
	command := a.Find(before[0])
	if command == nil || slices.Contains(before, "--") {
		return nil, true
	}
	return command.candidates(words, arguments)
}

func (c *Command) candidates(words []string, arguments completer) (candidates []string, files bool) {
	previous := words[len(words)-2]
	typed := words[len(words)-1]
	flags := c.Flags()
	for _, flag := range flags {
		if flag.takesValue() && flag.isNamed(previous) {
			return flag.candidates()
		}
	}
	if strings.HasPrefix(typed, "-") {
		for _, flag := range flags {
			candidates = append(candidates, "--"+flag.Long+"\t"+flag.Usage)
		}
		return candidates, false
	}
	candidates, files = arguments(c, words)
	hasTab := func(word string) bool { return strings.Contains(word, "\t") }
	return slices.DeleteFunc(candidates, hasTab), files
}

// candidates returns the values that the flag's placeholder suggests.
func (f Flag) candidates() (candidates []string, files bool) {
	if strings.Contains(f.Placeholder, "|") {
		return strings.Split(f.Placeholder, "|"), false
	}
	return nil, f.Placeholder == "FILE" || f.Placeholder == "DIR"
}
