package tape_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// repeated returns a transcript n times, with # standing for 1 to n.
func repeated(n int, transcript string) string {
	var out strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintln(&out, strings.ReplaceAll(transcript, "#", fmt.Sprint(i)))
	}
	return out.String()
}

func TestTheOldestOfManyCallsInFlightIsFound(t *testing.T) {
	const (
		overStdio = `> {"id":#,"method":"a","params":{"_meta":{"progressToken":#}}}`
		overHTTP  = `{"from":"client","http":{"exchange":#},"msg":{"id":1,"method":"a"}}`
	)
	for _, tt := range []struct{ name, request, then, want string }{
		{
			"by its progress token", overStdio,
			`< {"method":"notifications/progress","params":{"progressToken":1}}`,
			"1 a: no answer, with line 2001",
		},
		{
			"by its exchange", overHTTP,
			`{"from":"server","http":{"exchange":1},"msg":{"method":"notifications/message"}}
			 {"from":"server","http":{"exchange":1},"msg":{"id":null,"error":{}}}`,
			"1 a: error, with line 2001",
		},
		{
			"by the server's request that the others did not need", overStdio,
			`< {"id":1,"method":"roots/list"}` + "\n" + answersFrom(2000, 2),
			"1 a: no answer, with line 2001",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			calls := pair(t, repeated(2000, tt.request)+tt.then)
			calls = slices.DeleteFunc(calls, func(call *tape.Call) bool { return call.N != 1 })
			testkit.Equal(t, summary(calls), tt.want)
		})
	}
}

// answersFrom returns the answers to the calls from newest down to oldest.
func answersFrom(newest, oldest int) string {
	var out strings.Builder
	for id := newest; id >= oldest; id-- {
		fmt.Fprintf(&out, `< {"id":%d,"result":{}}`+"\n", id)
	}
	return out.String()
}

func TestALateAnswerFindsTheOldestOfManyCancelledCalls(t *testing.T) {
	calls := pair(t, repeated(5000, `
		> {"id":#,"method":"a"}
		> {"method":"notifications/cancelled","params":{"requestId":#}}`)+`< {"id":1,"result":{}}`)
	testkit.Equal(t, len(calls), 5000)
	testkit.Equal(t, calls[0].Answer.Line.Number, 10001)
}

func TestLabelsOnlyForgetsTheOldestAbandonedCalls(t *testing.T) {
	const (
		overHTTP = `{"from":"client","http":{"exchange":#},"msg":{"id":#,"method":"a"}}` + "\n"
		labelled = `"label":"a","status":`
	)
	for _, tt := range []struct {
		name, transcript string
		answeredBy       tape.Side
		inFlight         int
	}{
		{"cancelled", `
			> {"id":#,"method":"a"}
			> {"method":"notifications/cancelled","params":{"requestId":#}}`, tape.Server, 0},
		{"the client hung up", overHTTP + `{"from":"client","http":{"exchange":#,"closed":"client"}}`, tape.Server, 4096},
		{"the server hung up", overHTTP + `{"from":"server","http":{"exchange":#,"closed":"server"}}`, tape.Server, 4096},
		{"asked by the server", `< {"id":#,"method":"a"}`, tape.Client, 0},
	} {
		t.Run(tt.name, func(t *testing.T) {
			pairer := tape.Pairer{LabelsOnly: true}
			lines := linesOf(t, testkit.Tape(`> {"id":"patient","method":"a"}`+"\n"+repeated(4097, tt.transcript)))
			for _, line := range lines {
				pairer.Add(line)
			}
			session := lines[0].Session
			testkit.Equal(t, len(slices.Collect(pairer.InFlight(session))), 1+tt.inFlight)

			answer := func(from tape.Side, id string) string {
				line := tape.NewLine(session, time.Time{}, from, []byte(`{"id":`+id+`,"result":{}}`))
				pairer.Add(line)
				return string(line.Bytes())
			}
			testkit.Matches(t, answer(tt.answeredBy, "1"), `"from":"\w+","msg"`)
			testkit.Matches(t, answer(tt.answeredBy, "2"), labelled)
			testkit.Matches(t, answer(tape.Server, `"patient"`), labelled+`"ok"`)
		})
	}
}

// BenchmarkPairer pairs calls that are all in flight at once. Ten times the calls should take ten times as long.
func BenchmarkPairer(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for _, tt := range []struct{ name, transcript string }{
			{"one at a time", repeated(n, `> {"id":#,"method":"a"}`+"\n"+`< {"id":#,"result":{}}`)},
			{"questions", repeated(n, `> {"id":#,"method":"a"}`) + repeated(n, `< {"id":#,"method":"b"}`) + answersFrom(n, 1)},
			{"logs", repeated(n, `> {"id":#,"method":"a"}`) + repeated(n, `< {"method":"b"}`+"\n"+`< {"id":#,"result":{}}`)},
			{"one id over HTTP", repeated(n, `{"from":"client","http":{"exchange":#},"msg":{"id":1,"method":"a"}}`) +
				repeated(n, `{"from":"server","http":{"exchange":#,"status":500}}`)},
		} {
			b.Run(fmt.Sprint(tt.name, "/", n), func(b *testing.B) {
				lines, err := readAll(readerOf(testkit.Tape(tt.transcript)))
				testkit.Must(b, err)
				b.ReportAllocs()
				for b.Loop() {
					pairer := tape.Pairer{KeepRelated: true}
					for _, line := range lines {
						pairer.Add(line)
					}
					pairer.Close()
				}
			})
		}
	}
}
