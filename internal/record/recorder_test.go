package record

import (
	"io"
	"strconv"
	"testing"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit/bigtape"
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
