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
	var found []Location
	var seen []fs.FileInfo
	for _, location := range knownLocations() {
		info, err := os.Stat(location.Path)
		if err != nil {
			continue
		}
		// In the home directory, the user's file and the project's are the same.
		if slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		seen = append(seen, info)
		found = append(found, location)
	}
	return found
}

func knownLocations() []Location {
	home, _ := fsutil.Home()
	settings, err := os.UserConfigDir()
	if err != nil {
		settings = filepath.Join(home, ".config")
	}
	const desktop = "claude_desktop_config.json"
	locations := []Location{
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
		// Claude Desktop from the Microsoft Store keeps its files in its package.
		pattern := filepath.Join(local, "Packages", "Claude_*", "LocalCache", "Roaming", "Claude", desktop)
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			locations = append(locations, Location{"Claude Desktop", path})
		}
	}
	return locations
}

// OwnPath returns the absolute path by which a client can start this program.
// It prefers the one on PATH, a link that outlives an upgrade.
func OwnPath() (string, error) {
	own, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("mcptape"); err == nil && fsutil.IsSameFile(onPath, own) {
		return filepath.Abs(onPath)
	}
	return own, nil
}
