package tape_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// record adds a tape with one request, made the given number of minutes after start.
func record(t *testing.T, dir tape.Dir, name, id string, minutes int, method string) {
	t.Helper()
	file, err := dir.Create(name, id, start.Add(time.Duration(minutes)*time.Minute))
	testkit.Must(t, err)
	_, err = fmt.Fprintf(file, `{"from":"client","msg":{"id":1,"method":%q}}`, method)
	testkit.Must(t, err)
	testkit.Must(t, file.Close())
}

func TestFind(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	longName := strings.Repeat("é", 200)
	record(t, dir, longName, "00000000", 0, "tools/list")
	record(t, dir, "fs", "aaaa1111", 1, "tools/list")
	record(t, dir, "fs", "aaaa2222", 2, "tools/list")
	record(t, dir, "@acme/git-server~x", "bbbb3333", 3, "tools/list")
	record(t, dir, "fs", "cccc4444", 4, "server/discover") // only a probe
	for _, tt := range []struct{ ref, wantID, wantError string }{
		{ref: "latest", wantID: "bbbb3333"},
		{ref: "latest~2", wantID: "aaaa1111"},
		{ref: "fs", wantID: "aaaa2222"},
		{ref: "fs~1", wantID: "aaaa1111"},
		{ref: "@acme/git-server~x", wantID: "bbbb3333"},
		{ref: longName, wantID: "00000000"},
		{ref: "cccc4444", wantID: "cccc4444"},
		{ref: "bbbb", wantID: "bbbb3333"},
		{ref: "bbb", wantError: "bbb: no such tape or file"},
		{ref: "fs~2", wantError: "fs~2: no such tape; fs goes back to fs~1"},
		{ref: "aaaa", wantError: "aaaa: 2 tapes have an id that starts so, such as aaaa2222 and aaaa1111"},
	} {
		entry, err := dir.Find(tt.ref)
		testkit.Equal(t, entry.ID, tt.wantID)
		testkit.Equal(t, errorText(err), tt.wantError)
	}
}

func TestAMissingDirIsEmpty(t *testing.T) {
	dir := tape.Dir(filepath.Join(t.TempDir(), "missing"))
	_, err := dir.Find("latest")
	testkit.Equal(t, errors.Is(err, tape.ErrNotFound), true)
	testkit.Equal(t, errorText(err), "latest: no such tape; nothing has been recorded in "+string(dir))
}

func TestListIncludesTapesThatWereCopiedIn(t *testing.T) {
	dir := t.TempDir()
	record(t, tape.Dir(dir), "git", "aaaa1111", 1, "ping")
	for name, content := range map[string]string{
		"named.jsonl":   sample,
		"unnamed.jsonl": `{"time":"2026-03-01T09:32:00Z","session":"b","exit":0}`,
		"prose.jsonl":   "hello",
		"other.txt":     sample,
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	entries, err := tape.Dir(dir).List()
	testkit.Must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Started.Format("15:04")+" "+entry.Name+" "+entry.ID)
	}
	testkit.Equal(t, strings.Join(got, ", "), "09:32 unnamed b, 09:31 git aaaa1111, 09:30 fs a")
}

func TestATapeIsRecordingUntilItIsClosed(t *testing.T) {
	dir := tape.Dir(filepath.Join(t.TempDir(), "new"))
	file, err := dir.Create("a/b", tape.NewID(), start)
	testkit.Must(t, err)
	testkit.Matches(t, filepath.Base(file.Name()), `^20260301T093000\.000000Z-a%2Fb-[0-9a-f]{8}\.jsonl$`)
	entry := tape.Entry{Path: file.Name()}
	testkit.Equal(t, entry.Recording(), true)
	testkit.Must(t, file.Close())
	testkit.Equal(t, entry.Recording(), false)
}

func TestDefaultDir(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for variable, want := range map[string]string{"": filepath.Join(home, ".mcptape"), "tapes": "tapes"} {
		t.Setenv("MCPTAPE_DIR", variable)
		dir, err := tape.DefaultDir()
		testkit.Must(t, err)
		testkit.Equal(t, string(dir), want)
	}
}
