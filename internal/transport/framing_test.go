package transport

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/mcptape/mcptape/tape"
)

// chunked reads data in pieces of the given sizes.
func chunked(data []byte, sizes []int) io.Reader {
	var pieces []io.Reader
	for _, size := range sizes {
		size = min(size, len(data))
		pieces = append(pieces, bytes.NewReader(data[:size]))
		data = data[size:]
	}
	return io.MultiReader(append(pieces, bytes.NewReader(data))...)
}

func eventsIn(src io.Reader) (events []string) {
	_ = readSSE(src, func(event sseEvent) {
		events = append(events, fmt.Sprintf("%s|%s|%s", event.name, event.id, event.data))
	})
	return events
}

const stream = "\ufeffdata: a\r\ndata:b\r\n\r\n: comment\nevent: e\nid: 7\ndata:  c\n\ndata: d\r\rdata: cut short"

func TestSSE(t *testing.T) {
	got := eventsIn(iotest.OneByteReader(strings.NewReader(stream)))
	if want := []string{"||a\nb", "e|7| c", "||d"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzSSE(f *testing.F) {
	f.Add([]byte(stream), uint8(3), uint8(9))
	f.Fuzz(func(t *testing.T, data []byte, first, second uint8) {
		whole := eventsIn(bytes.NewReader(data))
		cut := eventsIn(chunked(data, []int{int(first), int(second), 1}))
		if !slices.Equal(whole, cut) {
			t.Errorf("%q whole, but %q in pieces", whole, cut)
		}
	})
}

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) { w(p); return len(p), nil }

func TestRelayRecordsEachLineBeforeItIsDelivered(t *testing.T) {
	piece := rapid.OneOf(rapid.SliceOfN(rapid.Byte(), 0, 20),
		rapid.Just([]byte("\n")), rapid.Just([]byte("\r\n")), rapid.Just([]byte(`{"id":1}`)))
	visible := func(data []byte) []byte {
		return slices.DeleteFunc(slices.Clone(data), func(c byte) bool { return c <= ' ' || c >= 0x80 })
	}
	rapid.Check(t, func(t *rapid.T) {
		data := bytes.Join(rapid.SliceOf(piece).Draw(t, "pieces"), nil)
		var delivered, recorded []byte
		dst := writerFunc(func(p []byte) {
			delivered = append(delivered, p...)
			if whole := delivered[:bytes.LastIndexByte(delivered, '\n')+1]; !bytes.HasPrefix(visible(recorded), visible(whole)) {
				t.Fatalf("%q was delivered with only %q recorded", delivered, recorded)
			}
		})
		src := chunked(data, rapid.SliceOf(rapid.IntRange(1, 12)).Draw(t, "sizes"))
		err := Relay(dst, src, tape.Server, func(event Event) { recorded = append(recorded, event.Data...) })
		if err != nil || !bytes.Equal(delivered, data) || !bytes.Equal(visible(recorded), visible(data)) {
			t.Fatalf("of %q, %q was delivered and %q recorded: %v", data, delivered, recorded, err)
		}
	})
}

func TestBatchCommandLine(t *testing.T) {
	got, err := batchCommandLine(`C:\Program Files\nodejs\npx.cmd`, []string{"-y", `C:\my notes\`, `a"b`, "a&b", "%PATH%", ""})
	if want := `"C:\Program Files\nodejs\npx.cmd" -y "C:\my notes\\" "a""b" "a&b" "%%cd:~,%PATH%%cd:~,%" ""`; got != want || err != nil {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}
