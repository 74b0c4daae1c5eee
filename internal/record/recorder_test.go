package record

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/testkit/bigtape"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

func TestRelayRecordsLongLinesAsIfEachCameAtOnce(t *testing.T) {
	var stream bytes.Buffer
	for n := range 6 {
		text := strings.Repeat(fmt.Sprintf(`some \"words\"\n and PASSWORD=sesame%d `, n), 3000+1000*n)
		fmt.Fprintf(&stream, `{"method":"log","params":{"text":"%s"}}`+"\n", text)
	}
	var recorded, delivered bytes.Buffer
	session := New(&recorded, "id", redact.New(redact.Options{}), nil).Open(tape.Header{})
	testkit.Must(t, session.Relay(&delivered, iotest.HalfReader(bytes.NewReader(stream.Bytes())), tape.Server))
	testkit.Equal(t, bytes.Equal(delivered.Bytes(), stream.Bytes()), true)

	var messages bytes.Buffer
	for line, err := range tape.NewReader(&recorded, "test").Lines() {
		testkit.Must(t, err)
		if line.Msg != nil {
			fmt.Fprintf(&messages, "%s\n", line.Msg)
		}
	}
	want := redact.New(redact.Options{}).Text(nil, stream.String())
	testkit.Equal(t, strings.Contains(want, "sesame"), false)
	testkit.Equal(t, messages.String() == want, true)
}

func TestCallsThatTheRecorderForgetsAreStillAwaited(t *testing.T) {
	const calls, remembered = 10_050, 10_000
	session := New(io.Discard, "id", nil, nil).Open(tape.Header{})
	for id := range calls {
		session.Record(transport.Event{From: tape.Client, Data: fmt.Appendf(nil, `{"id":%d,"method":"m"}`, id)})
	}
	testkit.Equal(t, len(slices.Collect(session.recorder.pairer.InFlight(session.session))), remembered)
	testkit.Equal(t, session.pending(), calls)

	for id := range calls - 1 {
		session.Record(transport.Event{From: tape.Server, Data: fmt.Appendf(nil, `{"id":%d,"result":{}}`, id)})
	}
	testkit.Equal(t, session.pending(), 1)
}

func TestSessionIDsDoNotRepeat(t *testing.T) {
	const sessions = 300_000
	seen := map[string]bool{}
	id := "3f9a1c07"
	for range sessions {
		seen[id] = true
		id = idAfter(id)
	}
	testkit.Equal(t, len(seen), sessions)
	testkit.Matches(t, id, `^[0-9a-f]{8}$`)
}

func TestNoSecretIsKeptOnceTheTapeHasFailed(t *testing.T) {
	_, closed := io.Pipe()
	testkit.Must(t, closed.Close())
	kept := 0
	redactor := redact.New(redact.Options{OnSecret: func(_, _ string) { kept++ }})
	New(closed, "id", redactor, func(error) {}).Open(tape.Header{}).Hide(map[string]string{"token": "sesame"})
	testkit.Equal(t, kept, 0)
}

// BenchmarkRecord is the work that stands between a message and its receiver, less the write.
func BenchmarkRecord(b *testing.B) {
	source, err := bigtape.Source()
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range []int{1000, 1_000_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			var requests, answers [][]byte
			for n := range 2_000_000 / size {
				requests = append(requests, bigtape.Request(n))
				answers = append(answers, mcp.NewResult([]byte(strconv.Itoa(n)), bigtape.Result(source, n, size)))
			}
			session := New(io.Discard, "id", redact.New(redact.Options{}), nil).Open(tape.Header{})
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for n := 0; b.Loop(); n = (n + 1) % len(answers) {
				session.Record(transport.Event{From: tape.Client, Data: requests[n]})
				session.Record(transport.Event{From: tape.Server, Data: answers[n]})
			}
		})
	}
}
