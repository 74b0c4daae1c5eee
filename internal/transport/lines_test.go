package transport

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

func TestRelayRecordsAMessageWithoutALineEndBeforeItsLastByte(t *testing.T) {
	for name, msg := range map[string]string{
		"many inner objects": `{"id":1,"result":[` + strings.Repeat(`{},`, 50) + `{}]}`,
		"brackets in a text": `{"id":1,"result":"` + strings.Repeat(`}\"]`, 50) + `\\"}`,
		"a batch":            `[{"id":1,"result":{}},{"id":2,"result":[]}]`,
	} {
		t.Run(name, func(t *testing.T) {
			var recorded []string
			delivered := 0
			dst := writerFunc(func(p []byte) {
				delivered += len(p)
				if strings.Count(strings.Join(recorded, ""), msg) < delivered/len(msg) {
					t.Fatalf("%d bytes were delivered with only %q recorded", delivered, recorded)
				}
			})
			src := iotest.OneByteReader(strings.NewReader(msg + msg + " \r\n"))
			err := Relay(dst, src, tape.Server, func(event Event) {
				recorded = append(recorded, string(event.Data)+event.Omitted)
			})
			if err != nil || !slices.Equal(recorded, []string{msg, mcp.MissingNewline, msg}) {
				t.Errorf("recorded %q: %v", recorded, err)
			}
		})
	}
}

func TestRelayKeepsOutputWithBracketsInOneLine(t *testing.T) {
	want := []string{"[1] started", "{not json} {}"}
	var got []string
	src := iotest.OneByteReader(strings.NewReader(strings.Join(want, "\n")))
	err := Relay(nil, src, tape.Server, func(event Event) { got = append(got, string(event.Data)) })
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("recorded %q: %v", got, err)
	}
}

func TestRelayPreviewsEachUnfinishedLine(t *testing.T) {
	var got []string
	use := func(event Event) { got = append(got, "line "+string(event.Data)) }
	preview := func(start []byte) { got = append(got, "start "+string(start)) }
	err := RelayWithPreview(io.Discard, chunked([]byte("abc\nde\n"), []int{1, 1, 3}), tape.Server, use, preview)
	want := []string{"start a", "start ab", "line abc", "start d", "line de"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q: %v", got, want, err)
	}
}
