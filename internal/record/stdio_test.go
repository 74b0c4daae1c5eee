//go:build unix

package record

import (
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

func startShell(t *testing.T, script string) *transport.Process {
	server, err := transport.Start([]string{"sh", "-c", script}, nil)
	testkit.Must(t, err)
	return server
}

func TestStdioPassesBytesOnAndRecordsThem(t *testing.T) {
	const answer = `{"id":1,"result":{"password":"hunter2"}}`
	var out, stderr, recorded testkit.Buffer
	server := startShell(t, "read request; echo banner; echo '"+answer+"'; echo warm >&2; exit 3")
	client := Client{In: strings.NewReader(ping + "\n"), Out: &out, Err: &stderr, Timeout: time.Minute}
	end := Stdio(client, server, newRecorder(t, &recorded), tape.Header{Name: "shell"})

	testkit.Equal(t, end, tape.End{Code: 3})
	testkit.Equal(t, out.String(), "banner\n"+answer+"\n")
	testkit.Equal(t, stderr.String(), "warm\n")
	testkit.Matches(t, recorded.String(), `"session":"first","tape":1,"name":"shell"`, `"from":"server","text":"banner"`,
		`"label":"ping","status":"ok".*"password":"\[redacted:password\]"`, `"from":"stderr","text":"warm"`, `"exit":3\}\n\z`)
}

func TestASignalReachesTheServer(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signals <- syscall.SIGTERM
	stdin, keepOpen := io.Pipe()
	defer keepOpen.Close()
	client := Client{In: stdin, Out: io.Discard, Signals: signals}
	end := Stdio(client, startShell(t, "sleep 1000"), newRecorder(t, io.Discard), tape.Header{})
	testkit.Equal(t, end.Signal, "SIGTERM")
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("the disk is full") }

func TestCallsStayPendingWhenTheTapeFails(t *testing.T) {
	var warnings testkit.Buffer
	session := New(fullDisk{}, "id", nil, warnings.Warn).Open(tape.Header{})
	for _, step := range []struct {
		from    tape.Side
		msg     string
		pending int
	}{
		{tape.Client, ping, 1},
		{tape.Client, `{"id":2,"method":"subscriptions/listen"}`, 1},
		{tape.Server, `{"id":1,"method":"roots/list"}`, 1},
		{tape.Server, pong, 0},
	} {
		session.Record(transport.Event{From: step.from, Data: []byte(step.msg)})
		testkit.Equal(t, session.pending(), step.pending)
	}
	testkit.Equal(t, warnings.String(), "the disk is full\n")
}
