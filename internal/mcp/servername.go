package mcp

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var (
	// Launchers, with their subcommands, stand before the server on a command line.
	launchers = strings.Fields(`npx npm pnpm pnpx yarn bun bunx node deno tsx ts-node uv uvx pipx python py poetry go cargo java
		dotnet ruby php docker podman env sh bash zsh cmd pwsh powershell wsl mcptape run exec dlx x tool record replay /c`)
	// A launcher's flags that take a value which is not the server.
	flagsWithValue = strings.Fields(`--from --with --python --directory --project --env-file --import --loader --require -r
		-e --env -v --volume --mount --network --name -w --workdir -u --user --platform --entrypoint -p --publish`)
	// Names that many servers share: the folder above tells more.
	genericNames = strings.Fields(`index main __main__ cli app dist build src lib bin out cmd . ..`)
	extensions   = strings.Fields(`.js .mjs .cjs .ts .py .go .rb .php .sh .jar .dll .exe .cmd .bat .jsonl`)
)

// ServerName returns the package or program that a command line starts:
// server-filesystem rather than npx or index.js.
func ServerName(command []string) string {
	for i := 0; i < len(command); i++ {
		word := command[i]
		switch name := nameOfPath(word); {
		case slices.Contains(flagsWithValue, word):
			i++
		case word == "-c" && i+1 < len(command):
			return cmp.Or(ServerName(strings.Fields(command[i+1])), nameOfPath(command[0]))
		case strings.HasPrefix(word, "-"), strings.Contains(word, "="), slices.Contains(launchers, word):
		case !slices.Contains(launchers, strings.TrimRight(name, "0123456789.")):
			return cmp.Or(name, nameOfPath(command[0]))
		}
	}
	if len(command) == 0 {
		return ""
	}
	return nameOfPath(command[0])
}

func nameOfPath(word string) (name string) {
	for _, step := range slices.Backward(strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '\\' })) {
		if version := strings.IndexAny(step[1:], "@:"); version >= 0 {
			step = step[:version+1]
		}
		if slices.Contains(extensions, path.Ext(step)) {
			step = strings.TrimSuffix(step, path.Ext(step))
		}
		if !slices.Contains(genericNames, step) {
			return step
		}
		name = cmp.Or(name, strings.Trim(step, "."))
	}
	return name
}
