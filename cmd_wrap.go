package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/clientconfig"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

var wrapCommand = &cli.Command{
	Name:    "wrap",
	Usage:   "[FLAGS] [SERVER...]",
	Summary: "put record in front of a server in a client's config",
	Help: `Edits the config of Claude Desktop, Claude Code, Cursor, VS Code or Codex, so that
the client starts the server through mcptape record. Only that entry changes,
and the file as it was is kept beside it as *` + clientconfig.BackupSuffix + `.
With no server named, it lists what was found and what is wrapped.`,
	Examples: []string{"mcptape wrap", "mcptape wrap filesystem --dry-run", "mcptape wrap --all --ui --config .mcp.json"},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		ui := f.Bool("ui", "have the recorder serve the viewer")
		directory, change := dirFlag(f), configFlags(f)
		return func(env *cli.Env) error {
			program, err := clientconfig.OwnPath()
			if err != nil {
				return err
			}
			var flags []string
			// The client will not pass our environment on.
			if dir, _ := directory(); f.Given("dir") || os.Getenv("MCPTAPE_DIR") != "" {
				absolute, err := filepath.Abs(string(dir))
				if err != nil {
					return err
				}
				flags = append(flags, "--dir", absolute)
			}
			if *ui {
				flags = append(flags, "--ui")
			}
			warnOfCache := sync.OnceFunc(func() {
				if strings.Contains(program, "go-build") || strings.Contains(program, "_npx") {
					env.Warnf("%s is in a cache that may be emptied; install mcptape, and wrap again", program)
				}
			})
			return change(env, "wrapped", func(file *clientconfig.File, server clientconfig.Server) ([]rawjson.Edit, error) {
				if err := server.CannotWrap(); err != nil {
					return nil, err
				}
				warnOfCache()
				name := cmp.Or(strings.TrimLeft(server.Name, "-"), "server")
				return server.Wrap(file.Content, program, append([]string{"record", "--name", name}, flags...)), nil
			})
		}
	},
}

var unwrapCommand = &cli.Command{
	Name:    "unwrap",
	Usage:   "[FLAGS] [SERVER...]",
	Summary: "take record out of a client's config again",
	Help: `Undoes wrap for the named servers, in the file as it is now: whatever else has
changed in it since then stays. With no server named, it lists them.`,
	Examples: []string{"mcptape unwrap filesystem", "mcptape unwrap --all"},
	Setup: func(f *cli.Flags) func(*cli.Env) error {
		change := configFlags(f)
		return func(env *cli.Env) error {
			return change(env, "unwrapped", func(file *clientconfig.File, server clientconfig.Server) ([]rawjson.Edit, error) {
				return server.Unwrap(file.Content), nil
			})
		}
	},
}

type configEdit func(*clientconfig.File, clientconfig.Server) ([]rawjson.Edit, error)

// configFlags declares what wrap and unwrap share, and returns what applies an edit to the chosen servers.
func configFlags(f *cli.Flags) func(env *cli.Env, done string, edit configEdit) error {
	paths := f.Strings("config FILE", "use this file, not those that are found")
	all := f.Bool("all", "change every server")
	dryRun := f.Bool("dry-run", "show the change as a diff, and write nothing")
	asJSON := f.Bool("json", "list the servers as a JSON array")
	return func(env *cli.Env, done string, edit configEdit) error {
		files, failure := readConfigs(env, *paths)
		if len(env.Args) == 0 && !*all {
			return cmp.Or(listServers(env, files, *asJSON), failure)
		}
		if err := checkServersExist(files, env.Args); err != nil {
			return cmp.Or(failure, err)
		}
		change := &configChange{env: env, all: *all, done: done, edit: edit}
		apply := change.save
		if *dryRun {
			apply = change.preview
		}
		for _, file := range files {
			if err := apply(file); err != nil {
				return err
			}
		}
		return cmp.Or(change.failure, failure)
	}
}

func readConfigs(env *cli.Env, paths []string) (files []*clientconfig.File, failure error) {
	var locations []clientconfig.Location
	for _, path := range paths {
		locations = append(locations, clientconfig.Location{Path: path})
	}
	if locations == nil {
		locations = clientconfig.Locate()
	}
	for _, location := range locations {
		if file, err := clientconfig.Read(location); err != nil {
			env.Warn(err)
			failure = cli.Exit(2)
		} else {
			files = append(files, file)
		}
	}
	return files, failure
}

func checkServersExist(files []*clientconfig.File, names []string) error {
	var known []string
	for _, file := range files {
		for _, server := range file.Servers {
			known = append(known, server.Name)
		}
	}
	if len(known) == 0 {
		return term.Hint(errors.New("no client config with a server was found"), "--config FILE names one")
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			err := fmt.Errorf("no config has a server named %q", name)
			return term.Hint(err, "there are %s", strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
		}
	}
	return nil
}

func listServers(env *cli.Env, files []*clientconfig.File, asJSON bool) error {
	type listed struct {
		Name    string `json:"name"`
		State   string `json:"state"`
		Client  string `json:"client"`
		Config  string `json:"config"`
		Project string `json:"project,omitempty"`
	}
	servers := []listed{}
	var rows [][]term.Cell
	for _, file := range files {
		for _, server := range file.Servers {
			state := term.Cell{Text: "not wrapped"}
			if server.IsWrapped() {
				state = term.Cell{Text: "wrapped", Color: term.Green}
			} else if server.Command == "" && server.URL != "" {
				state = term.Cell{Text: "remote", Color: term.Dim}
			}
			servers = append(servers, listed{server.Name, state.Text, file.Client, file.Path, server.Project})
			rows = append(rows, []term.Cell{
				{Text: server.Name},
				state,
				{Text: cmp.Or(file.Client, "-")},
				{Text: strings.TrimSpace(file.Path + " " + server.Project)},
			})
		}
	}
	if asJSON {
		return printJSON(env.Data(), servers)
	}
	if err := checkServersExist(files, nil); err != nil {
		env.Warn(err)
	} else {
		env.Out.Table([]string{"SERVER", "STATE", "CLIENT", "CONFIG"}, rows)
	}
	return nil
}
