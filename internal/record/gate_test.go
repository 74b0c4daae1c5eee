package record

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
)

func gunzipped(data []byte) string {
	reader, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(reader) // as much as there is
	return string(text)
}

// gzippedInPieces flushes after each piece, as a server that streams does.
func gzippedInPieces(pieces ...string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	for _, piece := range pieces {
		_, _ = io.WriteString(writer, piece)
		_ = writer.Flush()
	}
	_ = writer.Close()
	return out.String()
}

func TestNoMessageIsWholeForTheClientBeforeItIsRecorded(t *testing.T) {
	const answer = `{"id":1,"result":{"a":[{}],"text":"}\"]\\"}}`
	const event = "data: " + answer + "\n\n"
	tests := []struct {
		name, contentType, encoding, body, whole string
		messages                                 int
	}{
		{"JSON", transport.JSON, "", "\n" + answer + "\n ", answer, 1},
		{"gzipped JSON", transport.JSON, "gzip", gzipped(answer), answer, 1},
		{"flushed JSON", transport.JSON, "gzip", gzippedInPieces(" ", answer, "\n"), answer, 1},
		{"events", transport.EventStream, "", event + event, event, 2},
		{"flushed events", transport.EventStream, "gzip", gzippedInPieces(event, event), event, 2},
		{"events gzipped one by one", transport.EventStream, "gzip", gzipped(event) + gzipped(event), event, 2},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			response := &http.Response{Header: http.Header{"Content-Type": {test.contentType}, "Content-Encoding": {test.encoding}}}
			for _, src := range []io.Reader{strings.NewReader(test.body), iotest.OneByteReader(strings.NewReader(test.body))} {
				var forwarded bytes.Buffer
				g := &gate{src: src, dst: &forwarded, onForward: func() {}}
				recorded := 0
				_, err := transport.ReadBody(response, g, 1, func(event transport.Event) {
					delivered := forwarded.String()
					if test.encoding == "gzip" {
						delivered = gunzipped(forwarded.Bytes())
					}
					if strings.Count(delivered, test.whole) > recorded {
						t.Errorf("message %d was delivered first", recorded+1)
					}
					testkit.Equal(t, string(event.Data), answer)
					recorded++
				})
				testkit.Must(t, err)
				testkit.Must(t, g.open())
				testkit.Equal(t, recorded, test.messages)
				testkit.Equal(t, forwarded.String(), test.body)
			}
		})
	}
}

func TestEachPieceOfASlowResponsePassesAtOnce(t *testing.T) {
	tests := []struct {
		name, header string
		pieces       []string
	}{
		{"chunked JSON", "Content-Type: application/json", []string{" \n", pong, "\n"}},
		{"JSON of a known length", "Content-Length: " + strconv.Itoa(len(pong)+2), []string{" ", pong, "\n"}},
		{"events", "Content-Type: text/event-stream", []string{": alive\n", "\n", "data: " + pong + "\n\n"}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			next := make(chan string)
			p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) {
				name, value, _ := strings.Cut(test.header, ": ")
				w.Header().Set(name, value)
				w.(http.Flusher).Flush()
				for piece := range next {
					_, _ = io.WriteString(w, piece)
					w.(http.Flusher).Flush()
				}
			}))
			defer close(next)
			response := testkit.Fetch(t, "POST", p.url, ping)
			for _, piece := range test.pieces {
				next <- piece
				_, err := io.ReadFull(response.Body, make([]byte, len(piece)))
				testkit.Must(t, err)
				if strings.Contains(piece, pong) {
					testkit.Matches(t, p.tape.String(), `"status":"ok"`)
				}
			}
		})
	}
}

func TestABareStatusIsOnTheTapeWhenTheClientHasIt(t *testing.T) {
	p := startProxy(t, testkit.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		w.WriteHeader(http.StatusAccepted)
		w.(http.Flusher).Flush() // so the response is chunked
		<-r.Context().Done()
	}))
	testkit.Fetch(t, "POST", p.url, `{"method":"notifications/initialized"}`)
	testkit.Matches(t, p.tape.String(), `"status":202`)
	p.stop()
	testkit.Equal(t, strings.Count(p.tape.String(), `"status":202`), 1)
}
