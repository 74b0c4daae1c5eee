package viewer

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// notes is a tape with each kind of row.
const notes = `
	{"tape":1,"name":"notes","command":["./server","-v"]}
	> {"jsonrpc":"2.0","id":1,"method":"tools/list"}
	< {"jsonrpc":"2.0","id":1,"result":{"tools":[]}}
	> {"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"add","arguments":{"n":1},"_meta":{"progressToken":7}}}
	< {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":7}}
	< {"jsonrpc":"2.0","id":2,"result":{"content":[{"type":"text","text":"Bought Milk"}]}}
	{"from":"stderr","text":"disk is full"}
	> {"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"add","arguments":{"n":2}}}
	< {"jsonrpc":"2.0","id":3,"result":{"isError":true,"content":[{"type":"text","text":"no space"}]}}
	> {"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"drop"}}
	< {"jsonrpc":"2.0","id":4,"error":{"code":-32602,"message":"unknown tool"}}
`

// writeTapes writes each transcript to a file: a.jsonl, b.jsonl and so on.
func writeTapes(t *testing.T, transcripts ...string) (sources []input.Source) {
	t.Helper()
	dir := t.TempDir()
	for i, transcript := range transcripts {
		path := filepath.Join(dir, fmt.Sprintf("%c.jsonl", 'a'+i))
		testkit.Must(t, os.WriteFile(path, []byte(testkit.Tape(transcript)), 0o600))
		sources = append(sources, input.Source{Name: path, Path: path})
	}
	return sources
}

func inputIn(dir tape.Dir) *input.Input {
	return &input.Input{Dir: func() (tape.Dir, error) { return dir, nil }}
}

// A site is a viewer that is served on loopback until the test ends.
type site struct {
	t    *testing.T
	port int
	url  string
}

func serve(t *testing.T, in *input.Input, sources []input.Source) *site {
	t.Helper()
	v, err := New(in, sources)
	testkit.Must(t, err)
	listener, err := Listen(0)
	testkit.Must(t, err)
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = v.Serve(ctx, listener) })
	t.Cleanup(func() {
		stop()
		serving.Wait()
		v.readers.Wait()
		for _, f := range v.feeds {
			if f.file != nil {
				f.file.Close()
			}
		}
	})
	return &site{t: t, port: listener.Port(), url: v.URL(listener.Port())}
}

// serveTapes serves transcripts as the tapes 1, 2 and so on, and waits until they have been read.
func serveTapes(t *testing.T, transcripts ...string) *site {
	t.Helper()
	s := serve(t, testkit.Input(t, ""), writeTapes(t, transcripts...))
	s.waitUntilRead()
	return s
}

// get returns the status and body, such as "200 {}".
func (s *site) get(path string) string {
	s.t.Helper()
	return testkit.StatusAndBody(s.t, testkit.Fetch(s.t, http.MethodGet, s.url+path, ""))
}

func (s *site) decode(path string, value any) {
	s.t.Helper()
	body, ok := strings.CutPrefix(s.get(path), "200 ")
	if !ok {
		s.t.Fatalf("%s: %s", path, body)
	}
	testkit.Must(s.t, json.Unmarshal([]byte(body), value))
}

func (s *site) page(params string) (page pageJSON) {
	s.t.Helper()
	s.decode("api/rows?"+params+"&limit=100", &page)
	return page
}

func (s *site) waitUntilRead() {
	s.t.Helper()
	testkit.Eventually(s.t, "the tapes to be read", func() bool {
		return !slices.ContainsFunc(s.page("").Tapes, func(tape tapeJSON) bool { return tape.Running })
	})
}

// waitForTapes waits until the list of tapes reads like "notes: 2 calls, running; old: not read".
func (s *site) waitForTapes(want string) {
	s.t.Helper()
	testkit.Eventually(s.t, want, func() bool { return describeTapes(s.page("").Tapes) == want })
}

func describeTapes(tapes []tapeJSON) string {
	var items []string
	for _, tape := range tapes {
		item := fmt.Sprintf("%s: %d calls", tape.Name, tape.Calls)
		if tape.Calls < 0 {
			item = tape.Name + ": not read"
		}
		if tape.Running {
			item += ", running"
		}
		if tape.Flaw != "" {
			item += ", " + tape.Flaw
		}
		if tape.Problem != "" {
			item += ", " + tape.Problem
		}
		items = append(items, item)
	}
	return strings.Join(items, "; ")
}

func keysOf(rows []rowJSON) string {
	var keys []string
	for _, r := range rows {
		keys = append(keys, r.Key)
	}
	return strings.Join(keys, " ")
}

func write(t *testing.T, w io.Writer, transcript string) {
	t.Helper()
	for line := range strings.Lines(testkit.Tape(transcript)) {
		_, err := io.WriteString(w, line)
		testkit.Must(t, err)
	}
}

func TestNewRefusesAFileThatIsNoTape(t *testing.T) {
	_, err := New(testkit.Input(t, ""), writeTapes(t, `{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	testkit.Matches(t, fmt.Sprint(err), `a\.jsonl`)
}

func TestAFileCanBeViewedWithoutATapeDirectory(t *testing.T) {
	in := &input.Input{Dir: func() (tape.Dir, error) { return "", os.ErrNotExist }}
	s := serve(t, in, writeTapes(t, notes))
	testkit.Matches(t, s.url, `^http://127\.0\.0\.1:\d+/[A-Z2-7]{26}/$`)
	s.waitForTapes("a.jsonl: 4 calls")
}

func TestStdinIsShownAsItArrives(t *testing.T) {
	stdin, w := io.Pipe()
	defer w.Close()
	in := testkit.Input(t, "")
	in.Stdin = stdin
	s := serve(t, in, testkit.Stdin)

	write(t, w, `{"tape":1,"name":"piped"}`+"\n"+`> {"jsonrpc":"2.0","id":1,"method":"ping"}`)
	s.waitForTapes("piped: 1 calls, running")
	testkit.Equal(t, keysOf(s.page("status=waiting").Rows), "1/1")
	testkit.Equal(t, keysOf(s.page("text=pong").Rows), "")

	write(t, w, `< {"jsonrpc":"2.0","id":1,"result":{"said":"pong"}}`)
	testkit.Eventually(t, "the search to find the answer", func() bool { return s.page("text=pong").Count == 1 })
	testkit.Matches(t, s.get("api/tape"), `"name":"piped"`, `"method":"ping"`, `"said":"pong"`)
}
