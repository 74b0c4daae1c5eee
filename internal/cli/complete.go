package cli

import (
	"slices"
	"strings"
	"unicode"
)

const filesToo = ":files"

// Complete returns the candidates for the last of words, each with a tab and a
// description if it has one. Arguments supplies those that are not verbs or flags.
func (a *App) Complete(words []string, arguments func(*Command, []string) (_ []string, files bool)) []string {
	typed := words[len(words)-1]
	candidates, files := a.candidates(words, arguments)
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool {
		// A tape's name may be a stranger's, and a shell must not be handed its syntax.
		word, _, _ := strings.Cut(candidate, "\t")
		return word == "" || !strings.HasPrefix(word, typed) || strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.@+", r)
		})
	})
	if candidates = slices.Compact(slices.Sorted(slices.Values(candidates))); files {
		candidates = append(candidates, filesToo)
	}
	return candidates
}

func (a *App) candidates(words []string, arguments func(*Command, []string) ([]string, bool)) (candidates []string, files bool) {
	before, typed := words[:len(words)-1], words[len(words)-1]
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
	for _, flag := range command.Flags() {
		if last := before[len(before)-1]; flag.Placeholder != "" && (last == "--"+flag.Long || (flag.Short != "" && last == "-"+flag.Short)) {
			if strings.Contains(flag.Placeholder, "|") {
				return strings.Split(flag.Placeholder, "|"), false
			}
			return nil, flag.Placeholder == "FILE" || flag.Placeholder == "DIR"
		}
		candidates = append(candidates, "--"+flag.Long+"\t"+flag.Usage)
	}
	if strings.HasPrefix(typed, "-") {
		return candidates, false
	}
	candidates, files = arguments(command, words)
	return slices.DeleteFunc(candidates, func(word string) bool { return strings.Contains(word, "\t") }), files
}
