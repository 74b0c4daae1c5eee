package viewer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// startTape writes a tape with one call, whose id is its name. The tape is running until the file is closed.
func startTape(t *testing.T, dir tape.Dir, name string, second int) *os.File {
	t.Helper()
	file, err := dir.Create(name, name, time.Unix(int64(second), 0))
	testkit.Must(t, err)
	write(t, file, pingAt(second))
	return file
}

func TestTheDirectoryIsWatched(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	old := startTape(t, dir, "old", 1)
	testkit.Must(t, old.Close())
	s := serve(t, inputIn(dir), nil)
	s.waitForTapes("old: 1 calls")
	testkit.Equal(t, s.page("").Dir, string(dir))

	live := startTape(t, dir, "live", 2)
	defer live.Close()
	s.waitForTapes("live: 1 calls, running; old: 1 calls")
	write(t, live, pingAt(3))
	s.waitForTapes("live: 2 calls, running; old: 1 calls")
	testkit.Must(t, live.Close())
	s.waitForTapes("live: 2 calls; old: 1 calls")

	testkit.Must(t, os.WriteFile(old.Name(), []byte(testkit.Tape(notes)), 0o600))
	s.waitForTapes("live: 2 calls; old: 4 calls")
}

func TestOnlyTheNewestAndRunningTapesAreRead(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	deleted := startTape(t, dir, "deleted", 0)
	testkit.Must(t, deleted.Close())
	testkit.Must(t, startTape(t, dir, "old", 1).Close())
	running := startTape(t, dir, "running", 2)
	defer running.Close()
	newest := ""
	for second := 3; second < 13; second++ {
		name := fmt.Sprint("t", second)
		testkit.Must(t, startTape(t, dir, name, second).Close())
		newest = name + ": 1 calls; " + newest
	}
	s := serve(t, inputIn(dir), nil)
	s.waitForTapes(newest + "running: 1 calls, running; old: not read; deleted: not read")

	testkit.Must(t, os.Remove(deleted.Name()))
	s.waitForTapes(newest + "running: 1 calls, running; old: not read")
	testkit.Eventually(t, "the chosen tape", func() bool { return keysOf(s.page("tape=old").Rows) == "old/1" })
}

func TestEmptyAndCutTapesAreListedAsSuch(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	create := func(name string, second int64, content string) *os.File {
		file, err := dir.Create(name, name, time.Unix(second, 0))
		testkit.Must(t, err)
		_, err = file.WriteString(content)
		testkit.Must(t, err)
		return file
	}
	testkit.Must(t, create("header", 1, `{"time":"20`).Close())
	testkit.Must(t, create("line", 2, testkit.Tape(pingAt(2))+`{"from":"client","msg":{`).Close())
	silent := create("silent", 3, "")
	defer silent.Close()
	s := serve(t, inputIn(dir), nil)
	s.waitForTapes("silent: 0 calls, running; line: 1 calls, cut; header: 0 calls, cut")
	testkit.Must(t, silent.Close())
	s.waitForTapes("silent: 0 calls, empty; line: 1 calls, cut; header: 0 calls, cut")
}

func TestOnlyTheNewestOfferedTapesOutliveTheirRecorders(t *testing.T) {
	l := newLibrary(inputIn(""), nil)
	for i := range maxTapesShown + 3 {
		l.add(&feed{key: fmt.Sprint(i), stream: strings.NewReader("")})
	}
	oldest := fmt.Sprint(maxTapesShown + 2)
	l.removeAllBut(map[string]bool{oldest: true}) // its recorder is still running
	testkit.Equal(t, len(l.byKey), maxTapesShown+1)
	testkit.Equal(t, l.feeds[0].key, "0")
	testkit.Equal(t, l.feeds[maxTapesShown].key, oldest)
}

func TestAFoundRowSharesNothingWithItsFeed(t *testing.T) {
	l := newLibrary(inputIn(""), writeTapes(t, notes))
	l.loadAtOnce(l.feeds[0])
	found, err := l.find("1/1")
	testkit.Must(t, err)
	l.update(func() { l.feeds[0].name = "renamed" })
	testkit.Equal(t, found.toJSON().Tape, "a.jsonl")
}

func TestKeysOfCopiedTapes(t *testing.T) {
	dir := t.TempDir()
	for name, id := range map[string]string{"a": "same", "b": "same", "c": "with/slash", "d": ""} {
		header := fmt.Sprintf(`{"time":"2026-01-01T00:00:00Z","session":%q,"tape":1}`+"\n", id)
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name+".jsonl"), []byte(header), 0o600))
	}
	var keys []string
	for _, tape := range serve(t, inputIn(tape.Dir(dir)), nil).page("").Tapes {
		keys = append(keys, tape.Key)
	}
	testkit.Equal(t, fmt.Sprint(keys), "[same b.jsonl c.jsonl d.jsonl]")
}

func TestAGivenTapeKeepsItsNameFromTheDirectory(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	file := startTape(t, dir, "notes", 1)
	testkit.Must(t, file.Close())
	testkit.Must(t, startTape(t, dir, "other", 2).Close())
	serve(t, inputIn(dir), []input.Source{{Name: file.Name(), Path: file.Name()}}).waitForTapes("notes: 1 calls")
}
