//go:build unix

package record

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

func newPipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	testkit.Must(t, err)
	t.Cleanup(func() {
		_ = r.Close()
		_ = w.Close()
	})
	return r, w
}

// startStdio runs a proxy for a shell script, and returns the client's ends of its stdin and stdout.
func startStdio(t *testing.T, script string, timeout time.Duration) (stdin, stdout *os.File, warnings *testkit.Buffer) {
	in, stdin := newPipe(t)
	stdout, out := newPipe(t)
	warnings = &testkit.Buffer{}
	signals := make(chan os.Signal, 1)
	client := Client{In: in, Out: out, Signals: signals, Timeout: timeout, Warn: warnings.Warn}
	server := startShell(t, script)
	done := inBackground(func() { Stdio(client, server, newRecorder(t, io.Discard), tape.Header{}) })
	t.Cleanup(func() {
		signals <- os.Kill
		<-done
	})
	return stdin, stdout, warnings
}

func TestTheClientSeesThatTheServerClosedItsStdout(t *testing.T) {
	t.Parallel()
	_, stdout, _ := startStdio(t, "echo bye; exec sleep 1000 >&-", time.Hour)
	output, err := io.ReadAll(stdout)
	testkit.Must(t, err)
	testkit.Equal(t, string(output), "bye\n")
}

func TestTheClientSeesThatTheServerClosedItsStdin(t *testing.T) {
	t.Parallel()
	stdin, _, _ := startStdio(t, "exec sleep 1000 <&-", time.Hour)
	testkit.Eventually(t, "a broken pipe", func() bool {
		_, err := io.WriteString(stdin, ping+"\n")
		return err != nil
	})
}

func TestGivingUpOnAServerIsReported(t *testing.T) {
	t.Parallel()
	warningsFor := map[string]*testkit.Buffer{}
	for want, input := range map[string]string{
		"no answer within --timeout 1ms":     ping + "\n",
		"took no input within --timeout 1ms": strings.Repeat("more than a pipe holds\n", 4000),
	} {
		stdin, _, warnings := startStdio(t, "sleep 1000", time.Millisecond)
		_, err := io.WriteString(stdin, input)
		testkit.Must(t, err)
		testkit.Must(t, stdin.Close())
		warningsFor[want] = warnings
	}
	for want, warnings := range warningsFor {
		testkit.Eventually(t, want, func() bool { return strings.Contains(warnings.String(), want) })
	}
}

func TestAPausedReaderDoesNotUseUpTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		delivered := inBackground(func() { transport.AwaitReader(func() { time.Sleep(time.Minute) }) })
		err := Client{Timeout: time.Second}.awaitAnswers(watch{
			inputEnded: inBackground(func() {}),
			sent:       func() int { return 0 },
			pending: func() int {
				if transport.IsClosed(delivered) {
					return 0
				}
				return 1
			},
		})
		testkit.Must(t, err)
	})
}

// A stalledWriter takes nothing until its test is over.
type stalledWriter struct {
	t       *testing.T
	onStall func()
}

func (w stalledWriter) Write(p []byte) (int, error) {
	w.onStall()
	<-w.t.Context().Done()
	return len(p), nil
}

func TestASignalEndsARecorderWhoseReaderHasStalled(t *testing.T) {
	t.Parallel()
	proxies := map[string]func(*testing.T, Client, *Recorder){
		"stdio": func(t *testing.T, client Client, rec *Recorder) {
			Stdio(client, startShell(t, "cat"), rec, tape.Header{})
		},
		"bridge": func(t *testing.T, client Client, rec *Recorder) {
			remote := testkit.Serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, pong) })
			Bridge(client, remote.Dial(), rec, tape.Header{}, func(error) {})
		},
	}
	// The cases only wait, so they all run at once, however few cores there are.
	var cases sync.WaitGroup
	defer cases.Wait()
	runAtOnce := func(name string, test func(*testing.T)) { cases.Go(func() { t.Run(name, test) }) }
	for name, run := range proxies {
		start := func(t *testing.T) (Client, stalledWriter) {
			signals := make(chan os.Signal, 1)
			client := Client{In: strings.NewReader(ping + "\n"), Out: io.Discard, Signals: signals, Timeout: time.Hour}
			return client, stalledWriter{t, sync.OnceFunc(func() { signals <- syscall.SIGTERM })}
		}
		runAtOnce(name+" with its stdout stalled", func(t *testing.T) {
			client, stalled := start(t)
			client.Out = stalled
			var recorded testkit.Buffer
			run(t, client, newRecorder(t, &recorded))
			testkit.Matches(t, recorded.String(), `"(exit|signal)":.*\n\z`)
		})
		runAtOnce(name+" with its tape stalled", func(t *testing.T) {
			client, stalled := start(t)
			var out testkit.Buffer
			client.Out = &out
			run(t, client, newRecorder(t, stalled))
			testkit.Equal(t, out.String(), "") // it was not on the tape
		})
	}
}

func TestAListeningRecorderEndsThoughItsTapeHasStalled(t *testing.T) {
	t.Parallel()
	listener, err := transport.Listen(":0", nil)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if response, err := http.Post(listener.URL("/"), transport.JSON, strings.NewReader(ping)); err == nil {
			_ = response.Body.Close()
		}
	}()
	remote := testkit.Serve(t, func(http.ResponseWriter, *http.Request) {})
	testkit.Must(t, HTTP(ctx, listener, remote, newRecorder(t, stalledWriter{t, cancel}), tape.Header{}, func(error) {}))
}

func TestTheBridgeReadsNoFurtherThanTheServerTakes(t *testing.T) {
	t.Parallel()
	remote := testkit.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})
	const notifications = 5000
	input := strings.Repeat(`{"method":"notifications/progress"}`+"\n", notifications)
	var recorded testkit.Buffer
	var warning string
	linesThen := 0
	client := Client{In: strings.NewReader(input), Out: io.Discard, Timeout: time.Millisecond}
	Bridge(client, remote.Dial(), newRecorder(t, &recorded), tape.Header{}, func(err error) {
		warning = err.Error()
		linesThen = strings.Count(recorded.String(), "\n")
	})
	testkit.Matches(t, warning, `took no input`)
	if linesThen > notifications/2 {
		t.Errorf("%d lines were read", linesThen)
	}
}
