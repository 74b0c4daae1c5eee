package clientconfig

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

// useEmptyHome points every variable that Locate reads into a new directory, and changes to a new project.
func useEmptyHome(t *testing.T) (home, settings string) {
	t.Helper()
	home = t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, home)
	}
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("CODEX_HOME", "")
	t.Chdir(t.TempDir())
	settings, err := os.UserConfigDir()
	testkit.Must(t, err)
	return home, settings
}

func TestLocate(t *testing.T) {
	for _, test := range []struct{ client, path, variable string }{
		{"Claude Desktop", "$settings/Claude/claude_desktop_config.json", ""},
		{"Claude Desktop", "$home/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json", ""},
		{"Claude Code", ".mcp.json", ""},
		{"Claude Code", "$home/.claude.json", ""},
		{"Claude Code", "$home/moved/.claude.json", "CLAUDE_CONFIG_DIR"},
		{"Cursor", ".cursor/mcp.json", ""},
		{"Cursor", "$home/.cursor/mcp.json", ""},
		{"VS Code", ".vscode/mcp.json", ""},
		{"VS Code", "$settings/Code/User/mcp.json", ""},
		{"Codex", ".codex/config.toml", ""},
		{"Codex", "$home/.codex/config.toml", ""},
		{"Codex", "$home/moved/config.toml", "CODEX_HOME"},
	} {
		t.Run(test.client, func(t *testing.T) {
			home, settings := useEmptyHome(t)
			dirs := map[string]string{"home": home, "settings": settings}
			path := filepath.Clean(os.Expand(test.path, func(name string) string { return dirs[name] }))
			if test.variable != "" {
				t.Setenv(test.variable, filepath.Dir(path))
			}
			writeFile(t, path, "")
			testkit.Equal(t, fmt.Sprint(Locate()), fmt.Sprint([]Location{{test.client, path}}))
		})
	}
}

func TestLocateListsAFileOnce(t *testing.T) {
	home, _ := useEmptyHome(t)
	t.Chdir(home)
	writeFile(t, filepath.Join(home, ".cursor", "mcp.json"), "")
	testkit.Equal(t, len(Locate()), 1)
}

func TestOwnPathPrefersALinkOnPath(t *testing.T) {
	own, err := os.Executable()
	testkit.Must(t, err)
	other := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(other, "mcptape"), nil, 0o700))
	link := filepath.Join(t.TempDir(), "mcptape"+exeSuffix())
	if err := os.Symlink(own, link); err != nil {
		t.Skip("this system allows no symbolic link:", err)
	}
	for dir, want := range map[string]string{filepath.Dir(link): link, other: own, t.TempDir(): own} {
		t.Setenv("PATH", dir)
		got, err := OwnPath()
		testkit.Must(t, err)
		testkit.Equal(t, got, want)
	}
}

func exeSuffix() string {
	if runtime.GOOS == "windows" {
		return ".exe"
	}
	return ""
}
