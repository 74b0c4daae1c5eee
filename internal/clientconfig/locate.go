// Package clientconfig finds the servers in MCP clients' configuration files,
// and puts mcptape in front of one, or takes it out, changing no other byte.
package clientconfig

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/mcptape/mcptape/internal/fsutil"
)

// A Location is where a client keeps its servers.
type Location struct{ Client, Path string }

// Locate returns the configuration files that exist, for the user and for the working directory.
func Locate() []Location {
	home, _ := fsutil.Home()
	settings, err := os.UserConfigDir()
	if err != nil {
		settings = filepath.Join(home, ".config")
	}
	const desktop = "claude_desktop_config.json"
	candidates := []Location{
		{"Claude Desktop", filepath.Join(settings, "Claude", desktop)},
		{"Claude Code", ".mcp.json"},
		{"Claude Code", filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home), ".claude.json")},
		{"Cursor", filepath.Join(".cursor", "mcp.json")},
		{"Cursor", filepath.Join(home, ".cursor", "mcp.json")},
		{"VS Code", filepath.Join(".vscode", "mcp.json")},
		{"VS Code", filepath.Join(settings, "Code", "User", "mcp.json")},
		{"Codex", filepath.Join(".codex", "config.toml")},
		{"Codex", filepath.Join(cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex")), "config.toml")},
	}
	if local := os.Getenv("LOCALAPPDATA"); local != "" {
		stores, _ := filepath.Glob(filepath.Join(local, "Packages", "Claude_*", "LocalCache", "Roaming", "Claude", desktop))
		for _, path := range stores {
			candidates = append(candidates, Location{"Claude Desktop", path})
		}
	}
	var seen []fs.FileInfo
	return slices.DeleteFunc(candidates, func(l Location) bool {
		info, err := os.Stat(l.Path)
		if err != nil || slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			return true
		}
		seen = append(seen, info)
		return false
	})
}

// OwnPath returns the absolute path by which a client can start this program.
// It prefers the one on PATH, a link that outlives an upgrade.
func OwnPath() (string, error) {
	own, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("mcptape"); err == nil {
		a, errA := os.Stat(onPath)
		b, errB := os.Stat(own)
		if errA == nil && errB == nil && os.SameFile(a, b) {
			return filepath.Abs(onPath)
		}
	}
	return own, nil
}
