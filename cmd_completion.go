package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/clientconfig"
	"github.com/mcptape/mcptape/tape"
)

// Each script asks this program, so it never goes out of date. A last line of ":files" asks for file names too.
var completionScripts = map[string]string{
	"bash": `_mcptape() {
	local word
	COMPREPLY=()
	while IFS= read -r word; do
		if [[ $word == :files ]]; then
			compopt -o filenames 2>/dev/null
			mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "${COMP_WORDS[COMP_CWORD]}")
		else
			COMPREPLY+=("${word%%$'\t'*}")
		fi
	done < <(mcptape completion words -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -F _mcptape mcptape
`,
	"zsh": `#compdef mcptape
_mcptape() {
	local -a found
	found=(${(f)"$(mcptape completion words -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if [[ ${found[-1]} == :files ]]; then
		found[-1]=()
		_files
	fi
	found=("${(@)found//$'\t'/:}")
	_describe mcptape found
}
if [[ ${funcstack[1]} == _mcptape ]]; then _mcptape "$@"; else compdef _mcptape mcptape; fi
`,
	"fish": `function __mcptape
	set -l current (commandline -ct)
	set -l before (commandline -opc)
	for word in (mcptape completion words -- $before[2..] "$current" 2>/dev/null)
		if test "$word" = :files
			__fish_complete_path "$current"
		else
			printf '%s\n' $word
		end
	end
end
complete -c mcptape -f -a '(__mcptape)'
`,
}

var completionCommand = &cli.Command{
	Name:    "completion",
	Usage:   "bash|zsh|fish",
	Summary: "print a script that completes commands, flags and tape names",
	Help:    "Prints a completion script for a shell. Load it in the shell's start-up file.",
	Examples: []string{
		`eval "$(mcptape completion bash)"`,
		`eval "$(mcptape completion zsh)"`,
		"mcptape completion fish | source",
	},
	TakesServer: true,
	Setup: func(*cli.Flags) func(*cli.Env) error {
		return func(env *cli.Env) error {
			shell := strings.Join(env.Args, " ")
			if shell == "words" && len(env.Server) > 0 {
				env.Out.Line("%s", strings.Join(app.Complete(env.Server, completeArgument), "\n"))
				return nil
			}
			if err := cli.OneOf(shell, slices.Sorted(maps.Keys(completionScripts))); err != nil {
				return err
			}
			env.Out.Line("%s", strings.TrimSpace(completionScripts[shell]))
			return nil
		}
	},
}

// completeArgument returns what may follow a verb, and whether a file may too.
func completeArgument(command *cli.Command, words []string) (candidates []string, files bool) {
	switch command.Name {
	case "completion":
		return slices.Sorted(maps.Keys(completionScripts)), false
	case "record", "version":
		return nil, false
	case "wrap", "unwrap":
		for _, location := range clientconfig.Locate() {
			file, _ := clientconfig.Read(location)
			for _, server := range file.Servers {
				candidates = append(candidates, server.Name)
			}
		}
		return candidates, false
	}
	dir, _ := tape.DefaultDir()
	if i := slices.Index(words, "--dir"); i >= 0 && i+1 < len(words) {
		dir = tape.Dir(words[i+1])
	}
	entries, _ := dir.List()
	for _, entry := range entries {
		candidates = append(candidates, "latest", entry.Name)
		if words[len(words)-1] != "" { // ids would crowd out the names
			candidates = append(candidates, entry.ID)
		}
	}
	return candidates, command.Name != "delete" && command.Name != "list"
}
