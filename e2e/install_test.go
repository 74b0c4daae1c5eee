//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// recordsReplaysAndChecks uses an installed mcptape, which is the only one on the PATH that it runs with.
func recordsReplaysAndChecks(d *desk, installed ...string) {
	d.Helper()
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return dir == bin })
	d = d.with("PATH=" + strings.Join(path, string(filepath.ListSeparator)))
	with := func(args ...string) []string { return slices.Concat(installed, args) }
	notes, client := filepath.Join(bin, "notes"), goClient("", 0, `add_note={"title":"a"}`)
	live := client(d, with("record", "--", notes)...)
	d.same("replay", client(d, with("replay", "--strict", "notes")...), live)
	d.matches(d.run(0, with("check", "notes", "--", notes)...), "^3 passed, 0 failed, 1 skipped$")
	d.run(3, with("record", "--no-save", "--", "sh", "-c", "exit 3")...)
}

func TestInstalls(t *testing.T) {
	dist := t.TempDir()
	builder := &desk{t, repo, os.Environ()}
	builder.run(0, "go", "run", "./packaging", "-version", "1.2.3", "-o", dist, "-platforms", runtime.GOOS+"/"+runtime.GOARCH)

	t.Run("install.sh", func(t *testing.T) {
		d := newDesk(t)
		d.run(0, "sh", filepath.Join(dist, "install.sh"), upstream(d, http.FileServer(http.Dir(dist)).ServeHTTP).URL)
		installed := filepath.Join(d.dir, ".local", "bin", "mcptape")
		d.matches(d.run(0, installed, "version"), `^mcptape 1\.2\.3 `)
		recordsReplaysAndChecks(d, installed)

		d.run(0, "sh", "-c", `cp -r "$0" tampered && for f in tampered/*.tar.gz; do echo >> "$f"; done`, dist)
		_, stderr, code := d.with("MCPTAPE_INSTALL_DIR=elsewhere", "MCPTAPE_VERSION=v1.2.3").try("sh", filepath.Join(dist, "install.sh"), "tampered")
		d.matches(fmt.Sprint(code, " ", stderr, d.run(0, "ls")), `^1 .*checksum .* is wrong.*\ntampered\n\z`)
	})

	t.Run("npm", func(t *testing.T) {
		d := newDesk(t).with("npm_config_offline=true", "npm_config_update_notifier=false")
		packages, _ := filepath.Glob(filepath.Join(dist, "npm", "*.tgz"))
		d.write("package.json", "{}")
		d.run(0, append([]string{"npm", "install", "--no-audit", "--no-fund"}, packages...)...)
		recordsReplaysAndChecks(d, "npx", "mcptape")

		recorder := startLive(d, filepath.Join(d.dir, "node_modules", ".bin", "mcptape"), "record", "-o", "term.jsonl", "--", "sh", "-c", "touch started; exec sleep 600")
		d.eventually("the server", func() bool { _, err := os.Stat(filepath.Join(d.dir, "started")); return err == nil })
		d.must(recorder.cmd.Process.Signal(syscall.SIGTERM))
		_ = recorder.cmd.Wait()
		d.matches(fmt.Sprint(recorder.cmd.ProcessState.ExitCode(), d.read("term.jsonl")), `\A143`, `"signal":"SIGTERM"`)
	})

	t.Run("go install", func(t *testing.T) {
		d := newDesk(t)
		d.run(0, "git", "-c", "safe.directory=*", "clone", "-q", "file://"+repo, "clone")
		(&desk{t, filepath.Join(d.dir, "clone"), append(os.Environ(), "GOBIN="+d.dir)}).run(0, "go", "install", ".")
		recordsReplaysAndChecks(d, filepath.Join(d.dir, "mcptape"))
	})
}

func TestWrappedConfigStartsAsOnADesktop(t *testing.T) {
	d := newDesk(t)
	config := map[string]string{"linux": ".config", "darwin": "Library/Application Support"}[runtime.GOOS] + "/Claude/claude_desktop_config.json"
	d.write(config, fmt.Sprintf(`{"mcpServers":{"jottings":{"command":%q}}}`, filepath.Join(bin, "notes")))
	d.run(0, "mcptape", "wrap", "jottings")
	var parsed struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	d.must(json.Unmarshal([]byte(d.read(config)), &parsed))
	entry := parsed.McpServers["jottings"]
	desktop := &desk{t, "/", []string{"PATH=/usr/bin", "HOME=" + d.dir}}
	goClient("", 0, `add_note={"title":"a"}`)(desktop, append([]string{entry.Command}, entry.Args...)...)
	d.matches(d.run(0, "mcptape", "list"), `jottings +\d+s +notes 1.0.0 +4 +0 +ended`)
}

func TestShellsComplete(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"jottings", "j$(touch ran)"} {
		d.run(0, "mcptape", "record", "--name", name, "--", "true")
	}
	d.write("journal.jsonl", "")
	// zsh completes only at a terminal.
	const zsh = `zmodload zsh/zpty; zpty z zsh -f
		zpty -w z 'autoload compinit; compinit -u; eval "$(mcptape completion zsh)"; PS1=; echo RE""ADY'; zpty -r z out '*READY*'
		zpty -n -w z "$1"$'\t\C-a'"echo GOT"$'\n'; zpty -r z out '*'$'\n''GOTmcptape*'$'\n'; print -r -- "${out##*GOT}"`
	for line, want := range map[string]string{"mcptape expo": "export", "mcptape show jot": "jottings", "mcptape show jou": "journal.jsonl", "mcptape check --lea": "--learn", "mcptape export --format ot": "otlp"} {
		d.matches(d.run(0, "bash", "-c", `eval "$(mcptape completion bash)"; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _mcptape; echo "${COMPREPLY[@]}"`, line), `\A`+want+`\n\z`)
		d.matches(d.run(0, "fish", "-c", `mcptape completion fish | source; complete -C "$argv[1]"`, line), `\A`+want+`(\t.*)?\n\z`)
		d.matches(d.run(0, "timeout", "60", "zsh", "-c", zsh, "zsh", line), " "+want+`\s*$`)
	}
	d.same("the names offered", d.run(0, "mcptape", "completion", "words", "--", "rm", "j"), "jottings\n")
}
