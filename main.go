// Command mcptape records, replays, checks and compares the traffic of MCP servers.
package main

import (
	"fmt"
	"os"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/cli"
)

// version is set by make dist.
var version string

var app = cli.App{
	Intro: "mcptape records MCP traffic to a tape, replays the tape as a server, and checks a live server against it.\n\n" +
		tapeHelp,
	Examples: []string{
		"mcptape record --name fs -- npx -y @modelcontextprotocol/server-filesystem ~/notes",
		"mcptape record -o - -- ./server < calls.jsonl | mcptape redact | mcptape stats",
		"mcptape export fs --stable -o testdata/fs.jsonl",
		"mcptape check testdata/ -- ./server",
		"mcptape test testdata/refund.jsonl -- python agent.py",
		"mcptape diff fs~1 fs",
	},
}

const tapeHelp = `A TAPE is a file, - for stdin, latest, a name, name~1 for the one before, or an id.
Exit 0 is fine, 1 is a difference or finding, and 2 means that the job could not be done.`

func init() {
	app.Rewrite = rewriteOlderSpellings
	app.Commands = []*cli.Command{
		recordCommand, replayCommand, checkCommand, testCommand, runCommand, diffCommand, shrinkCommand,
		listCommand, showCommand, statsCommand, viewCommand, lintCommand,
		filterCommand, redactCommand, exportCommand, deleteCommand,
		wrapCommand, unwrapCommand, completionCommand, versionCommand,
	}
}

func main() {
	watchSignals()
	filter.OnRunaway = func(err error) {
		abandonWork()
		fmt.Fprintf(os.Stderr, "%s: %v\n", cli.Program, err)
		os.Exit(2)
	}
	code := app.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	if err := interruption(); err != nil && code == 0 {
		fmt.Fprintf(os.Stderr, "%s: %v\n", cli.Program, err)
		code = 2
	}
	os.Exit(code)
}
