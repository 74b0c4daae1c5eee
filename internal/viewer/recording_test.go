package viewer

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func firstWarning(t *testing.T, log *testkit.Buffer) string {
	t.Helper()
	testkit.Eventually(t, "a message", func() bool { return log.String() != "" })
	return strings.TrimSpace(log.String())
}

func TestARecorderServesItsOwnTape(t *testing.T) {
	var log testkit.Buffer
	lines, stop := ServeWhileRecording(testkit.Input(t, ""), 0, true, log.Warnf)
	defer stop()
	s := &site{t: t, url: strings.TrimPrefix(firstWarning(t, &log), "viewer at ")}
	write(t, lines, notes)
	s.waitForTapes("notes: 4 calls, running")
}

func TestARecorderJoinsTheViewerThatHoldsThePort(t *testing.T) {
	in := testkit.Input(t, "")
	s := serve(t, in, nil)
	var log testkit.Buffer
	lines, stop := ServeWhileRecording(in, s.port, true, log.Warnf)
	defer stop()
	testkit.Equal(t, firstWarning(t, &log), "viewer at "+s.url)
	write(t, lines, notes)
	s.waitForTapes("notes: 4 calls, running")

	write(t, lines, pingAt(5))
	stop()
	s.waitUntilRead()
	testkit.Equal(t, describeTapes(s.page("").Tapes), "notes: 5 calls")
}

func TestATapeInTheDirectoryNeedsNoOffer(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	var log testkit.Buffer
	lines, stop := ServeWhileRecording(inputIn(dir), 0, false, log.Warnf)
	defer stop()
	testkit.Equal(t, lines, nil)
	testkit.Equal(t, len(offers(dir)), 0)
	testkit.Matches(t, firstWarning(t, &log), `^viewer at http://127\.0\.0\.1:\d+/\w+/$`)
}

func TestABusyPortIsOnlyAWarning(t *testing.T) {
	var log testkit.Buffer
	_, stop := ServeWhileRecording(testkit.Input(t, ""), serveMock(t, http.NotFound), false, log.Warnf)
	defer stop()
	testkit.Matches(t, firstWarning(t, &log), `^cannot listen on .*; the viewer starts when it can, or run mcptape view$`)
}

func TestRecordingGoesOnWithoutTheViewer(t *testing.T) {
	blocked := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(blocked, "live"), nil, 0o600))
	for name, in := range map[string]*input.Input{
		"no tape directory":   {Dir: func() (tape.Dir, error) { return "", errors.New("no home") }},
		"no place for offers": inputIn(tape.Dir(blocked)),
	} {
		t.Run(name, func(t *testing.T) {
			var log testkit.Buffer
			lines, stop := ServeWhileRecording(in, 0, true, log.Warnf)
			stop()
			testkit.Equal(t, lines, nil)
			testkit.Matches(t, log.String(), `^recording without the viewer: .`)
		})
	}
}
