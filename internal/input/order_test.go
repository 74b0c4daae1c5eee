package input_test

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func entryName(entry input.Entry) string {
	if entry.Call != nil {
		return entry.Call.Method
	}
	return fmt.Sprint("line", entry.Line.Number)
}

func TestInOrder(t *testing.T) {
	const overlapping = `
		> {"id":1,"method":"slow"}
		{"from":"stderr","text":"working"}
		> {"id":2,"method":"fast"}
		< {"id":2,"result":{}}
		< {"id":1,"result":{}}`
	tests := []struct{ name, transcript, selection, want string }{
		{name: "by start, not by end", transcript: overlapping, want: "slow line2 fast"},
		{name: "a selection", transcript: overlapping, selection: `.method == "fast"`, want: "line2 fast"},
		{
			name: "times win over positions, but the header stays first",
			transcript: `
				{"time":"2026-03-01T09:30:09Z","tape":1}
				{"time":"2026-03-01T09:30:02Z","from":"client","msg":{"id":2,"method":"second"}}
				{"time":"2026-03-01T09:30:01Z","from":"client","msg":{"id":1,"method":"first"}}`,
			want: "line1 first second",
		},
		{
			name: "sessions are not sorted against each other",
			transcript: `
				{"time":"2026-03-01T09:30:02Z","session":"a","from":"client","msg":{"id":1,"method":"later"}}
				{"time":"2026-03-01T09:30:01Z","session":"b","from":"client","msg":{"id":1,"method":"earlier"}}`,
			want: "later earlier",
		},
		{
			name:       "an answer without its request",
			transcript: `{"from":"server","label":"ping","msg":{"id":1,"result":{}}}`,
			want:       "ping",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			source := writeFile(t, filepath.Join(t.TempDir(), "tape"), test.transcript)
			var got []string
			err := selecting(t, "", test.selection).InOrder([]input.Source{source}, func(entry input.Entry) error {
				got = append(got, entryName(entry))
				return nil
			}, nil)
			testkit.Must(t, err)
			testkit.Equal(t, strings.Join(got, " "), test.want)
		})
	}
}

func TestInOrderGivesAVeryLongCallWhenItEnds(t *testing.T) {
	transcript := `> {"id":1,"method":"slow"}` + "\n" +
		strings.Repeat(`{"from":"stderr","text":"working"}`+"\n", 5000) +
		`< {"id":1,"result":{}}`
	source := writeFile(t, filepath.Join(t.TempDir(), "tape"), transcript)
	var got []string
	testkit.Must(t, new(input.Input).InOrder([]input.Source{source}, func(entry input.Entry) error {
		got = append(got, entryName(entry))
		return nil
	}, nil))
	testkit.Equal(t, len(got), 5001)
	testkit.Equal(t, slices.Index(got, "slow"), 5000)
}

func TestInOrderWarnsOnlyIfTheWindowChangedTheOrder(t *testing.T) {
	var requests, answers strings.Builder
	for id := range 5000 {
		fmt.Fprintf(&requests, `> {"id":%d,"method":"a"}`+"\n", id)
		fmt.Fprintf(&answers, `< {"id":%d,"result":{}}`+"\n", id)
	}
	const neverAnswered = `> {"id":"x","method":"a"}` + "\n"
	for first, want := range map[string]string{"": `\A\z`, neverAnswered: `\A.* is listed where it ended.*\n\z`} {
		var warnings testkit.Buffer
		in := &input.Input{Warn: warnings.Warn}
		source := writeFile(t, filepath.Join(t.TempDir(), "tape"), first+requests.String()+answers.String())
		testkit.Must(t, in.InOrder([]input.Source{source}, func(input.Entry) error { return nil }, nil))
		testkit.Matches(t, warnings.String(), want)
	}
}

func TestInOrderOnALiveInput(t *testing.T) {
	const header = `{"tape":1}` + "\n"
	const request = `{"time":"2026-03-01T09:30:00Z","from":"client","msg":{"id":1,"method":"slow"}}`
	tests := []struct {
		name, stderrTime string
		follow           bool
		want             string
	}{
		{name: "a recent call keeps its place", stderrTime: "09:30:01", want: "line1 slow line3"},
		{name: "an old call is reported as waiting", stderrTime: "09:30:03", want: "line1 waiting line3 slow"},
		{name: "following does not wait", stderrTime: "09:30:01", follow: true, want: "line1 waiting line3 slow"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			stderr := `{"time":"2026-03-01T` + test.stderrTime + `Z","from":"stderr","text":"working"}`
			pipe, writer := io.Pipe()
			in := &input.Input{Stdin: io.MultiReader(strings.NewReader(header), pipe), Follow: test.follow}
			var got []string
			// Once the header is out, the reader gets two more lines. The input ends when it waits again.
			sent := false
			in.Idle = func() (err error) {
				if sent {
					return writer.Close()
				}
				if len(got) > 0 {
					sent = true
					_, err = io.WriteString(writer, request+"\n"+stderr+"\n")
				}
				return err
			}
			testkit.Must(t, in.InOrder(testkit.Stdin, func(entry input.Entry) error {
				got = append(got, entryName(entry))
				return nil
			}, func(*tape.Call) { got = append(got, "waiting") }))
			testkit.Equal(t, strings.Join(got, " "), test.want)
		})
	}
}
