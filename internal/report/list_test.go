package report_test

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

var listStart = time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)

// recordTape writes a tape with the given id. It counts as being recorded until the test ends if running is set.
func recordTape(t *testing.T, id, transcript string, running bool) tape.Entry {
	t.Helper()
	file, err := tape.Dir(t.TempDir()).Create("calc", id, listStart)
	testkit.Must(t, err)
	_, err = file.WriteString(testkit.Tape(transcript))
	testkit.Must(t, err)
	if running {
		t.Cleanup(func() { _ = file.Close() })
	} else {
		testkit.Must(t, file.Close())
	}
	return tape.Entry{Path: file.Name(), ID: id, Name: "calc", Started: listStart}
}

// printedRow returns the row that list prints for a tape, with single spaces.
func printedRow(t *testing.T, entry tape.Entry, age time.Duration) string {
	t.Helper()
	summaries, err := report.Summarize(&input.Input{}, []tape.Entry{entry}, 1)
	testkit.Must(t, err)
	var out strings.Builder
	report.PrintList(term.Screen{Writer: &out}, summaries, listStart.Add(age))
	heading, row, _ := strings.Cut(out.String(), "\n")
	testkit.Matches(t, heading, "^ID +NAME +AGE +SERVER +CALLS +ERRORS +STATE$")
	return strings.Join(strings.Fields(row), " ")
}

func TestList(t *testing.T) {
	const (
		header     = `{"session":"s","tape":1,"command":["node","a.js"]}` + "\n"
		httpHeader = `{"session":"s","tape":1,"url":"http://localhost/mcp"}` + "\n"
	)
	handshake := timedCall(`"method":"initialize"`, `"result":{"serverInfo":{"name":"adder","version":"1"}}`)
	tests := []struct {
		name, transcript string
		running          bool
		want             string // server, calls, errors and state
	}{
		{"a clean end", header + handshake + timedCall(callSum, failed) + `{"exit":0}`, false, "adder 1 2 1 ended"},
		{"a crash", header + `{"exit":3}`, false, "node a.js 0 0 ended (exit 3)"},
		{"a signal", header + `{"signal":"SIGTERM"}`, false, "node a.js 0 0 ended (SIGTERM)"},
		{"no end", header, false, "node a.js 0 0 killed"},
		{"no end yet", header, true, "node a.js 0 0 running"},
		{"HTTP between sessions", httpHeader + `{"exit":0}`, true, "http://localhost/mcp 0 0 running"},
		{"nothing written", "", false, "0 0 empty"},
		{"nothing written yet", "", true, "0 0 running"},
		{"not a tape", "hello", false, "0 0 unreadable"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			entry := recordTape(t, "3f9a", test.transcript, test.running)
			testkit.Equal(t, printedRow(t, entry, time.Second), "3f9a calc 1s "+test.want)
		})
	}
}

func TestListSaysThatATapeIsCut(t *testing.T) {
	const header = `{"time":"2026-03-01T09:30:00.000000Z","session":"s","tape":1}` + "\n"
	for _, content := range []string{header[:12], header[:55], header + `{"session":"s","exit":`} {
		entry := recordTape(t, "3f9a", "", false)
		testkit.Must(t, os.WriteFile(entry.Path, []byte(content), 0o600))
		testkit.Equal(t, printedRow(t, entry, time.Second), "3f9a calc 1s 0 0 cut")
	}
}

func TestListAge(t *testing.T) {
	entry := recordTape(t, "3f9a", "", false)
	tests := []struct {
		age  time.Duration
		want string
	}{
		{-time.Hour, "0s"},
		{59 * time.Second, "59s"},
		{time.Minute, "1m"},
		{47 * time.Hour, "47h"},
		{48 * time.Hour, "2d"},
	}
	for _, test := range tests {
		testkit.Matches(t, printedRow(t, entry, test.age), "^3f9a calc "+test.want+" ")
	}
}

func TestSummarize(t *testing.T) {
	entries := []tape.Entry{
		recordTape(t, "a", timedCall(callSum, succeeded), false),
		recordTape(t, "b", timedCall(callSum, failed), false),
		recordTape(t, "c", timedCall(callSum, failed), false),
	}
	tests := []struct {
		name, selection string
		limit           int
		want, wantErr   string
	}{
		{name: "all", selection: "true", limit: 9, want: "abc"},
		{name: "a limit", selection: "true", limit: 2, want: "ab"},
		{name: "skipped tapes do not count toward the limit", selection: `.status == "error"`, limit: 2, want: "bc"},
		{name: "a selection that fails", selection: `error("boom")`, limit: 9, wantErr: "boom"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			in := &input.Input{Select: []*filter.Expr{compile(t, test.selection)}}
			summaries, err := report.Summarize(in, entries, test.limit)
			testkit.Matches(t, fmt.Sprint(err), cmp.Or(test.wantErr, "^<nil>$"))
			got := ""
			for _, s := range summaries {
				got += s.ID
			}
			testkit.Equal(t, got, test.want)
		})
	}
}
