package input_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// tracing returns a handler that adds a word to events for each callback.
func tracing(events *[]string) input.Handler {
	add := func(event string) error { //nolint:unparam // the callbacks return its result
		*events = append(*events, event)
		return nil
	}
	return input.Handler{
		File:    func(f *input.File) { _ = add(f.Name) },
		Line:    func(line *tape.Line, _ []tape.Part) error { return add(fmt.Sprint("line", line.Number)) },
		Call:    func(call *tape.Call) error { return add(fmt.Sprint("call", call.N)) },
		Dropped: func(call *tape.Call) error { return add(fmt.Sprint("dropped", call.N)) },
		Settled: func() error { return add("|") },
	}
}

const secondIsAnswered = `
	> {"id":1,"method":"a"}
	> {"id":2,"method":"b"}
	< {"id":2,"result":{}}`

func TestRead(t *testing.T) {
	tests := []struct{ name, selection, want string }{
		{"calls come when they end", "", "stdin line1 | line2 | line3 call2 | call1 |"},
		{"a selection drops calls but no lines", `.method == "a"`, "stdin line1 | line2 | line3 dropped2 | call1 |"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var events []string
			testkit.Must(t, selecting(t, secondIsAnswered, test.selection).Read(testkit.Stdin, tracing(&events)))
			testkit.Equal(t, strings.Join(events, " "), test.want)
		})
	}
}

func TestReadNumbersCallsAcrossFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	sources := []input.Source{
		writeFile(t, "a", `> {"id":1,"method":"ping"}`),
		writeFile(t, "b", `> {"id":1,"method":"ping"}`),
	}
	var events []string
	testkit.Must(t, new(input.Input).Read(sources, tracing(&events)))
	testkit.Equal(t, strings.Join(events, " "), "a line1 | call1 | b line1 | call2 |")
}

func TestReplay(t *testing.T) {
	var events []string
	testkit.Must(t, input.Replay(testkit.Load(t, secondIsAnswered).Lines, tracing(&events)))
	testkit.Equal(t, strings.Join(events, " "), "line1 | line2 | line3 call2 | call1 |")
}

func TestReadErrors(t *testing.T) {
	tests := []struct {
		name, transcript, selection string
		handler                     input.Handler
		want, hint                  string
	}{
		{name: "prose", transcript: "hello", want: "^stdin: not a tape"},
		{
			name:       "messages that are not on a tape",
			transcript: `{"jsonrpc":"2.0","id":1,"method":"ping"}`,
			want:       "bare MCP messages",
			hint:       "to get a tape from record on stdout, add -o -",
		},
		{name: "a selection that fails", transcript: secondIsAnswered, selection: `error("boom")`, want: "^call 2: .*boom"},
		{
			name:       "from Line",
			transcript: secondIsAnswered,
			handler:    input.Handler{Line: func(*tape.Line, []tape.Part) error { return errStop }},
			want:       "^stop$",
		},
		{
			name:       "from Call",
			transcript: secondIsAnswered,
			handler:    input.Handler{Call: func(*tape.Call) error { return errStop }},
			want:       "^stop$",
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			err := selecting(t, test.transcript, test.selection).Read(testkit.Stdin, test.handler)
			testkit.Matches(t, fmt.Sprint(err), test.want)
			testkit.Equal(t, term.HintOf(err), test.hint)
		})
	}
}

func TestDamageIsAWarningUnlessStrict(t *testing.T) {
	const damaged = `
		> {"id":1,"method":"ping"}
		oops
		< {"id":1,"result":{}}`
	var warnings testkit.Buffer
	lenient := testkit.Input(t, damaged)
	lenient.Warn = warnings.Warn
	testkit.Must(t, lenient.Read(testkit.Stdin, input.Handler{}))
	testkit.Matches(t, warnings.String(), "^stdin:2: ")

	strict := testkit.Input(t, damaged)
	strict.Strict = true
	testkit.Matches(t, fmt.Sprint(strict.Read(testkit.Stdin, input.Handler{})), "^stdin:2: ")
}

func TestOpen(t *testing.T) {
	small := writeFile(t, filepath.Join(t.TempDir(), "small"), secondIsAnswered)
	large := writeFile(t, filepath.Join(t.TempDir(), "large"), "")
	testkit.Must(t, os.Truncate(large.Path, 9<<20))
	tests := []struct {
		name                     string
		source                   input.Source
		follow, live, readsAgain bool
	}{
		{name: "stdin", source: testkit.Stdin[0], live: true},
		{name: "a small file", source: small},
		{name: "a large file", source: large, readsAgain: true},
		{name: "a followed file", source: small, follow: true, live: true, readsAgain: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			in := &input.Input{Follow: test.follow}
			file, err := in.Open(test.source)
			testkit.Must(t, err)
			defer file.Close()
			testkit.Equal(t, file.IsLive(), test.live)
			testkit.Equal(t, file.ReaderAt() != nil, test.readsAgain)
		})
	}
}

func TestFollowReadsUntilTheRecorderCloses(t *testing.T) {
	source := writeFile(t, filepath.Join(t.TempDir(), "live"), `> {"id":1,"method":"ping"}`)
	recorder, _, err := fsutil.Append(source.Path, 0o600)
	testkit.Must(t, err)
	defer recorder.Close()

	lines := 0
	in := &input.Input{Follow: true}
	testkit.Must(t, in.Lines([]input.Source{source}, func(*tape.Line) error {
		lines++
		if lines > 1 {
			return nil
		}
		_, err := recorder.WriteString(testkit.Tape(`< {"id":1,"result":{}}`))
		return errors.Join(err, recorder.Close())
	}))
	testkit.Equal(t, lines, 2)
}
