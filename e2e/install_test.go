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
func recordsReplaysAndChecks(ws *workspace, installed ...string) {
	ws.Helper()
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return dir == bin })
	ws = ws.with("PATH=" + strings.Join(path, string(filepath.ListSeparator)))
	with := func(args ...string) []string { return slices.Concat(installed, args) }
	notes := filepath.Join(bin, "notes")
	client := goClient("", 0, `add_note={"title":"a"}`)
	live := client(ws, with("record", "--", notes)...)
	ws.same("replay", client(ws, with("replay", "--strict", "notes")...), live)
	ws.matches(ws.run(0, with("check", "notes", "--", notes)...), "^3 passed, 0 failed, 1 skipped$")
	ws.run(3, with("record", "--no-save", "--", "sh", "-c", "exit 3")...)
}

func TestInstalls(t *testing.T) {
	dist := t.TempDir()
	builder := &workspace{t, repo, os.Environ()}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	builder.run(0, "go", "run", "./packaging", "-version", "1.2.3", "-o", dist, "-platforms", platform)

	t.Run("install.sh", func(t *testing.T) {
		ws := newWorkspace(t)
		downloads := upstream(ws, http.FileServer(http.Dir(dist)).ServeHTTP)
		ws.run(0, "sh", filepath.Join(dist, "install.sh"), downloads.URL)
		installed := filepath.Join(ws.dir, ".local", "bin", "mcptape")
		ws.matches(ws.run(0, installed, "version"), `^mcptape 1\.2\.3 `)
		recordsReplaysAndChecks(ws, installed)

		ws.run(0, "sh", "-c", `cp -r "$0" tampered && for f in tampered/*.tar.gz; do echo >> "$f"; done`, dist)
		elsewhere := ws.with("MCPTAPE_INSTALL_DIR=elsewhere", "MCPTAPE_VERSION=v1.2.3")
		_, stderr, code := elsewhere.try("sh", filepath.Join(dist, "install.sh"), "tampered")
		ws.matches(fmt.Sprint(code, " ", stderr, ws.run(0, "ls")), `^1 .*checksum .* is wrong.*\ntampered\n\z`)
	})

	t.Run("npm", func(t *testing.T) {
		ws := newWorkspace(t).with("npm_config_offline=true", "npm_config_update_notifier=false")
		packages, _ := filepath.Glob(filepath.Join(dist, "npm", "*.tgz"))
		ws.write("package.json", "{}")
		ws.run(0, append([]string{"npm", "install", "--no-audit", "--no-fund"}, packages...)...)
		recordsReplaysAndChecks(ws, "npx", "mcptape")

		launcher := filepath.Join(ws.dir, "node_modules", ".bin", "mcptape")
		const server = "touch started; exec sleep 600"
		recorder := startLive(ws, launcher, "record", "-o", "term.jsonl", "--", "sh", "-c", server)
		ws.eventually("the server", func() bool {
			_, err := os.Stat(filepath.Join(ws.dir, "started"))
			return err == nil
		})
		ws.must(recorder.cmd.Process.Signal(syscall.SIGTERM))
		_ = recorder.cmd.Wait()
		ws.matches(fmt.Sprint(recorder.cmd.ProcessState.ExitCode(), ws.read("term.jsonl")), `\A143`, `"signal":"SIGTERM"`)
	})

	t.Run("go install", func(t *testing.T) {
		ws := newWorkspace(t)
		ws.run(0, "git", "-c", "safe.directory=*", "clone", "-q", "file://"+repo, "clone")
		clone := &workspace{t, filepath.Join(ws.dir, "clone"), append(os.Environ(), "GOBIN="+ws.dir)}
		clone.run(0, "go", "install", ".")
		recordsReplaysAndChecks(ws, filepath.Join(ws.dir, "mcptape"))
	})
}

func TestWrappedConfigStartsAsOnADesktop(t *testing.T) {
	ws := newWorkspace(t)
	config := ".config/Claude/claude_desktop_config.json"
	if runtime.GOOS == "darwin" {
		config = "Library/Application Support/Claude/claude_desktop_config.json"
	}
	ws.write(config, fmt.Sprintf(`{"mcpServers":{"jottings":{"command":%q}}}`, filepath.Join(bin, "notes")))
	ws.run(0, "mcptape", "wrap", "jottings")
	var parsed struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	ws.must(json.Unmarshal([]byte(ws.read(config)), &parsed))
	entry := parsed.McpServers["jottings"]
	desktop := &workspace{t, "/", []string{"PATH=/usr/bin", "HOME=" + ws.dir}}
	goClient("", 0, `add_note={"title":"a"}`)(desktop, append([]string{entry.Command}, entry.Args...)...)
	ws.matches(ws.run(0, "mcptape", "list"), `jottings +\d+s +notes 1.0.0 +4 +0 +ended`)
}

func TestShellsComplete(t *testing.T) {
	ws := newWorkspace(t)
	for _, name := range []string{"jottings", "j$(touch ran)"} {
		ws.run(0, "mcptape", "record", "--name", name, "--", "true")
	}
	ws.write("journal.jsonl", "")
	const bash = `eval "$(mcptape completion bash)"; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); ` +
		`_mcptape; echo "${COMPREPLY[@]}"`
	const fish = `mcptape completion fish | source; complete -C "$argv[1]"`
	// zsh completes only at a terminal.
	const zsh = `zmodload zsh/zpty; zpty z zsh -f
		zpty -w z 'autoload compinit; compinit -u; eval "$(mcptape completion zsh)"; PS1=; echo RE""ADY'
		zpty -r z out '*READY*'
		zpty -n -w z "$1"$'\t\C-a'"echo GOT"$'\n'
		zpty -r z out '*'$'\n''GOTmcptape*'$'\n'; print -r -- "${out##*GOT}"`
	completions := map[string]string{
		"mcptape expo":               "export",
		"mcptape show jot":           "jottings",
		"mcptape show jou":           "journal.jsonl",
		"mcptape check --lea":        "--learn",
		"mcptape export --format ot": "otlp",
	}
	for line, want := range completions {
		ws.matches(ws.run(0, "bash", "-c", bash, line), `\A`+want+`\n\z`)
		ws.matches(ws.run(0, "fish", "-c", fish, line), `\A`+want+`(\t.*)?\n\z`)
		ws.matches(ws.run(0, "timeout", "60", "zsh", "-c", zsh, "zsh", line), " "+want+`\s*$`)
	}
	ws.same("the names offered", ws.run(0, "mcptape", "completion", "words", "--", "rm", "j"), "jottings\n")
}
