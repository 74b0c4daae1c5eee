package recorder

import (
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/bigtape"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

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
				requests, answers = append(requests, bigtape.Request(n)), append(answers, mcp.NewResult([]byte(strconv.Itoa(n)), bigtape.Result(source, n, size)))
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

func TestNameOf(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@latest /tmp": "server-filesystem",
		"node /srv/weather/dist/index.js":                            "weather",
		"uv --directory /srv run orders.py":                          "orders",
		"docker run -i --rm -e TOKEN ghcr.io/acme/tickets:1":         "tickets",
		`C:\tools\notes.exe --stdio`:                                 "notes",
	} {
		if got := NameOf(strings.Fields(line)); got != want {
			t.Errorf("%s is named %q, want %q", line, got, want)
		}
	}
}
