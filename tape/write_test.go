package tape_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

var start = time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)

func TestWriter(t *testing.T) {
	output := func(from tape.Side, data string) *tape.Line {
		return tape.NewLine(nil, time.Time{}, from, []byte(data))
	}
	inBerlin := start.Add(412 * time.Microsecond).In(time.FixedZone("CET", 3600))
	for _, tt := range []struct {
		name string
		line *tape.Line
		want string
	}{
		{
			"header",
			&tape.Line{Session: &tape.Session{ID: "a"}, Header: &tape.Header{Name: "fs", Command: []string{"a&b"}}},
			`{"session":"a","tape":1,"name":"fs","command":["a&b"]}`,
		},
		{"time", &tape.Line{Time: inBerlin, End: &tape.End{}}, `{"time":"2026-03-01T09:30:00.000412Z","exit":0}`},
		{"signal", &tape.Line{End: &tape.End{Code: 1, Signal: "SIGKILL"}}, `{"signal":"SIGKILL"}`},
		{"rule", &tape.Line{Rule: &tape.Rule{Ignore: "id", Reason: "random"}}, `{"ignore":"id","reason":"random"}`},
		{
			"HTTP",
			&tape.Line{From: tape.Server, HTTP: &tape.HTTP{Exchange: 2, Status: 401}, Omitted: "a page"},
			`{"from":"server","http":{"exchange":2,"status":401},"omitted":"a page"}`,
		},
		{"message", output(tape.Client, "{\"n\":\r\n 1.10}"), `{"from":"client","msg":{"n": 1.10}}`},
		{"broken JSON is text", output(tape.Server, `{"n":`), `{"from":"server","text":"{\"n\":"}`},
		{"stderr is always text", output(tape.Stderr, `{}`), `{"from":"stderr","text":"{}"}`},
		{"empty text", output(tape.Stderr, ""), `{"from":"stderr","text":""}`},
		{"invalid UTF-8", output(tape.Stderr, "\xff"), `{"from":"stderr","base64":"/w=="}`},
		{"a line that was read", linesOf(t, `{ "exit":0, "mine":1 }`)[0], `{ "exit":0, "mine":1 }`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var out bytes.Buffer
			testkit.Must(t, tape.NewWriter(&out).Write(tt.line))
			testkit.Equal(t, out.String(), tt.want+"\n")
		})
	}
}

func TestALineOverTheLimitBecomesANote(t *testing.T) {
	var out bytes.Buffer
	line := &tape.Line{From: tape.Server, Msg: make([]byte, tape.MaxLineSize)}
	testkit.Must(t, tape.NewWriter(&out).Write(line))
	testkit.Matches(t, out.String(), `\A{"from":"server","omitted":"a line of 134217728 bytes, which is over the limit"}\n\z`)
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write([]byte) (int, error) {
	d.writes++
	return 0, errors.New("disk full")
}

func TestNothingIsWrittenAfterAnError(t *testing.T) {
	var disk fullDisk
	writer := tape.NewWriter(&disk)
	for range 2 {
		testkit.Equal(t, errorText(writer.Write(&tape.Line{End: &tape.End{}})), "disk full")
	}
	testkit.Equal(t, disk.writes, 1)
}

func TestWithMsgUpdatesDerivedFields(t *testing.T) {
	for _, tt := range []struct{ line, msg, want string }{
		{
			`{"from":"client","label":"a","msg":{"method":"a"},"mine":1.0}`, `{"method":"b"}`,
			`{"from":"client","label":"b","msg":{"method":"b"},"mine":1.0}`,
		},
		{
			`{"from":"server","status":"ok","msg":{"id":1,"result":{}}}`, `{"id":1,"error":{}}`,
			`{"from":"server","status":"error","msg":{"id":1,"error":{}}}`,
		},
		{
			`{"from":"server","status":"cancelled","msg":{"id":1,"result":{}}}`, `{"id":1,"error":{}}`,
			`{"from":"server","status":"cancelled","msg":{"id":1,"error":{}}}`,
		},
	} {
		edited := linesOf(t, tt.line)[0].WithMsg([]byte(tt.msg))
		testkit.Equal(t, string(edited.Bytes()), tt.want)
	}
}

func TestDescribeAnEnd(t *testing.T) {
	testkit.Equal(t, linesOf(t, `{"exit":3}`)[0].End.Describe(), "exited with code 3")
	testkit.Equal(t, linesOf(t, `{"signal":"SIGKILL"}`)[0].End.Describe(), "was killed by SIGKILL")
}
