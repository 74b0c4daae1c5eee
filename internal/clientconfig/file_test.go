package clientconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	testkit.Must(t, err)
	return string(content)
}

func TestEdit(t *testing.T) {
	const original = `{"servers":{"s":{"command":"run"}}}`
	for _, test := range []struct{ name, meanwhile, want, wantErr string }{
		{"untouched", "", "edited", `^<nil>$`},
		{"changed by the client", "{}", "{}", `mcp\.json has just been changed by another program; try again$`},
	} {
		t.Run(test.name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "mcp.json")
			writeFile(t, path, original)

			err := Edit(Location{Path: path}, func(file *File) ([]byte, error) {
				testkit.Equal(t, len(file.Servers), 1)
				if test.meanwhile != "" {
					writeFile(t, path, test.meanwhile)
				}
				return []byte("edited"), nil
			})

			testkit.Matches(t, fmt.Sprint(err), test.wantErr)
			testkit.Equal(t, contentOf(t, path), test.want)
			testkit.Equal(t, contentOf(t, path+".mcptape.bak"), original)
		})
	}
}

func TestAMissingFileHasNoServers(t *testing.T) {
	file, err := Read(Location{Path: filepath.Join(t.TempDir(), "mcp.json")})
	testkit.Equal(t, errors.Is(err, fs.ErrNotExist), true)
	testkit.Equal(t, len(file.Servers), 0)
}
