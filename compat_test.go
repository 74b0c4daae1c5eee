package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

// TestReleasedTapes checks that the tapes of a release still give the output that they gave then.
// Scripts may be added to testdata/compat, but none may be edited, which the checksums enforce.
func TestReleasedTapes(t *testing.T) {
	checksums := map[string]string{
		"format1.txtar": "b7fc942791822ab9a3039537d97cc421b379a39c56226dc90286206600d2dd96",
	}
	for file, want := range checksums {
		content, err := os.ReadFile(filepath.Join("testdata", "compat", file))
		testkit.Must(t, err)
		if got := fmt.Sprintf("%x", sha256.Sum256(content)); got != want {
			t.Errorf("%s has been edited: its checksum is %s", file, got)
		}
	}
	runScripts(t, "testdata/compat", expectAddedFields)
}

// expectAddedFields puts the fields that a call has gained since the release into the expected output.
// A release may add a field, and every other byte must stay.
func expectAddedFields(workDir string) error {
	path := filepath.Join(workDir, "calls.out")
	released, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	withServers := strings.NewReplacer(
		`"session":"3f9a1c07",`, `"session":"3f9a1c07","server":"fs",`,
		`"session":"0a0b0c0d",`, `"session":"0a0b0c0d","server":"shop",`,
		`"session":"1",`, `"session":"1","server":"tickets",`,
	)
	return os.WriteFile(path, []byte(withServers.Replace(string(released))), 0o600)
}

// TestReleasedCommandsAndFlags checks that a command line written for a release is still accepted.
func TestReleasedCommandsAndFlags(t *testing.T) {
	released, err := os.ReadFile(filepath.Join("testdata", "compat", "cli", "commands.txt"))
	testkit.Must(t, err)
	current := commandsAndFlags()
	for line := range strings.SplitSeq(string(released), "\n") {
		if line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		if !current[line] {
			t.Errorf("%q was released, and has been removed or changed", line)
		}
	}
}

// commandsAndFlags describes the command line in the notation of commands.txt.
func commandsAndFlags() map[string]bool {
	lines := map[string]bool{}
	for _, command := range app.Commands {
		lines[command.Name] = true
		for _, alias := range command.Aliases {
			lines[alias+" = "+command.Name] = true
		}
		for _, flag := range command.Flags() {
			line := command.Name + " --" + flag.Long
			if flag.Placeholder != "" {
				line += " VALUE"
			}
			lines[line] = true
			if flag.Short != "" {
				lines[command.Name+" -"+flag.Short+" = --"+flag.Long] = true
			}
		}
	}
	return lines
}

func TestUITakesAPort(t *testing.T) {
	for given, want := range map[string]string{
		"--ui 4400 -- s":           "record --ui --port=4400 -- s",
		"--ui=4400 -- s":           "record --ui --port=4400 -- s",
		"record --ui 4400 -- s":    "record --ui --port=4400 -- s",
		"--ui 4400 record -- s":    "--ui --port=4400 record -- s",
		"--ui -- s --ui 4400":      "record --ui -- s --ui 4400",
		"--ui --port 4400 -- s":    "record --ui --port 4400 -- s",
		"record --ui=true -- s":    "record --ui=true -- s",
		"record --ui=1 -- s":       "record --ui=1 -- s",
		"record --ui=4400 --url u": "record --ui --port=4400 --url u",
	} {
		args, err := rewriteOlderSpellings(strings.Fields(given))
		testkit.Must(t, err)
		testkit.Equal(t, strings.Join(args, " "), want)
	}
}
