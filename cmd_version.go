package main

import (
	"cmp"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/tape"
)

var versionCommand = &cli.Command{
	Name:     "version",
	Summary:  "print the version",
	Help:     "Prints the version of mcptape, and the newest tape format that it reads.",
	Examples: []string{"mcptape version"},
	Setup: func(*cli.Flags) func(*cli.Env) error {
		return func(env *cli.Env) error {
			env.Out.Line("mcptape %s (tape format %d, %s/%s)", ourVersion(), tape.Version, runtime.GOOS, runtime.GOARCH)
			return nil
		}
	},
}

func ourVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return cmp.Or(version, "dev")
}
