package tape_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

const (
	wholeHeader = `{"time":"2026-03-01T09:30:00.000000Z","session":"a","tape":1,"name":"fs"}` + "\n"
	wholeCall   = `{"session":"a","from":"client","msg":{"id":-1.5e3,"method":"x","params":["é\u00e9\"",true,null]}}` + "\n"
)

// begin starts a recording with some content, the given number of minutes after start.
func begin(t *testing.T, dir tape.Dir, name, id string, minutes int, content string) *os.File {
	t.Helper()
	file, err := dir.Create(name, id, start.Add(time.Duration(minutes)*time.Minute))
	testkit.Must(t, err)
	t.Cleanup(func() { _ = file.Close() })
	_, err = file.WriteString(content)
	testkit.Must(t, err)
	return file
}

func entryWith(t *testing.T, dir, content string) tape.Entry {
	t.Helper()
	path := filepath.Join(dir, "a.jsonl")
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return tape.Entry{Path: path}
}

func idsOf(entries []tape.Entry) string {
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return strings.Join(ids, " ")
}

func TestATapeIsCutUnlessItEndsWithAWholeLine(t *testing.T) {
	const whole = wholeHeader + wholeCall
	dir := t.TempDir()
	for size := range len(whole) + 1 {
		entry := entryWith(t, dir, whole[:size])
		lacksOnlyNewline := size < len(whole) && whole[size] == '\n'
		wantCut := size > 0 && whole[size-1] != '\n' && !lacksOnlyNewline
		if entry.Cut() != wantCut || entry.Empty() != (size == 0) {
			t.Errorf("%q: cut is %v, and empty is %v", whole[:size], entry.Cut(), entry.Empty())
		}
	}
	testkit.Equal(t, entryWith(t, dir, wholeHeader+"\x00\x00\x00").Cut(), true)
}

func TestAWholeTapeInAnotherFormIsNotCut(t *testing.T) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(wholeHeader))
	testkit.Must(t, err)
	testkit.Must(t, packer.Close())
	for name, content := range map[string]string{
		"gzipped":        packed.String(),
		"fenced":         "```\n" + wholeHeader + "```",
		"pretty-printed": "{\n  \"session\": \"a\",\n  \"tape\": 1\n}",
		"an array":       "[\n" + wholeHeader + "]",
		"UTF-16":         "\xff\xfe" + strings.Join(strings.Split(wholeHeader, ""), "\x00") + "\x00",
		"appended to":    wholeHeader + wholeCall[:40] + "\n" + strings.TrimSpace(wholeHeader),
	} {
		if entryWith(t, t.TempDir(), content).Cut() {
			t.Errorf("a tape that is %s counts as cut", name)
		}
	}
}

func TestARunningRecordingIsNeitherEmptyNorCut(t *testing.T) {
	for _, content := range []string{"", wholeHeader + wholeCall[:40]} {
		dir := tape.Dir(t.TempDir())
		file := begin(t, dir, "fs", "aaaa1111", 1, content)
		found, err := dir.Find("latest")
		testkit.Must(t, err)
		testkit.Equal(t, found.Path, file.Name())
	}
}

func TestOnlyAnIDFindsAnEmptyOrCutTape(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	for minutes, tt := range []struct{ name, id, content string }{
		{"fs", "old", wholeHeader + wholeCall},
		{"fs", "cut", wholeHeader + wholeCall[:40]},
		{"fs", "killed", wholeHeader + wholeCall},
		{"fs", "empty", ""},
		{"git", "stub", wholeHeader[:9]},
	} {
		testkit.Must(t, begin(t, dir, tt.name, tt.id, minutes, tt.content).Close())
	}
	entries, err := dir.List()
	testkit.Must(t, err)
	index := tape.NewIndex(dir, entries)
	for _, tt := range []struct{ ref, wantID, wantSkipped, wantError string }{
		{ref: "fs~1", wantID: "old", wantSkipped: "empty cut"},
		{ref: "fs", wantID: "killed", wantSkipped: "empty"},
		{ref: "latest", wantID: "killed", wantSkipped: "stub empty"},
		{ref: "cut", wantID: "cut"},
		{ref: "empt", wantID: "empty"},
		{ref: "fs~2", wantError: "fs~2: no such tape; fs goes back to fs~1"},
		{ref: "git", wantError: "git: no such tape; there are only empty or cut ones, such as stub"},
	} {
		found, skipped, err := index.Find(tt.ref)
		testkit.Equal(t, found.ID, tt.wantID)
		testkit.Equal(t, idsOf(skipped), tt.wantSkipped)
		testkit.Equal(t, errorText(err), tt.wantError)
	}
	testkit.Equal(t, idsOf(index.Named("fs")), "empty killed cut old")
	testkit.Equal(t, idsOf(index.Named("nope")), "")
}

func TestProbesCountIfThereIsNothingElse(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	record(t, dir, "fs", "older", 1, "server/discover")
	record(t, dir, "fs", "newer", 2, "server/discover")
	testkit.Must(t, begin(t, dir, "fs", "empty", 3, "").Close())
	found, err := dir.Find("fs~1")
	testkit.Must(t, err)
	testkit.Equal(t, found.ID, "older")
}
