package replay_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

func withFaults(t *testing.T, texts ...string) (options replay.Options) {
	t.Helper()
	for _, text := range texts {
		fault, err := replay.ParseFault(text, time.ParseDuration)
		testkit.Must(t, err)
		options.Faults = append(options.Faults, fault)
	}
	return options
}

var (
	pay     = tool("pay", `{"cents":5}`)
	look    = tool("look", `{}`)
	payTape = `{"tape":1,"name":"shop"}` + "\n" + recorded(pay, `"first"`) + recorded(pay, `"second"`) + recorded(look, `"seen"`)
)

func TestFaults(t *testing.T) {
	tests := []struct {
		name   string
		faults []string
		steps  []step
	}{
		{"an error leaves the recording for a retry", []string{`error=down,times=1 if .name == "pay"`},
			[]step{{look, `"seen"`}, {pay, "-32603 down"}, {pay, `"first"`}, {pay, `"second"`}}},
		{"without times it always strikes", []string{`error=down if .params.arguments.cents > 1`},
			[]step{{pay, "-32603 down"}, {pay, "-32603 down"}, {look, `"seen"`}}},
		{"a message may have commas and the word if", []string{`error=no, ask if you must,times=1 if if .name then true else false end`},
			[]step{{pay, "-32603 no, ask if you must"}}},
		{"a tool error is only for tools", []string{`tool-error=a "bad" card if true`},
			[]step{{request("ping", `{}`), `{}`}, {pay, `{"content":[{"type":"text","text":"a \"bad\" card"}],"isError":true}`}}},
		{"faults take turns", []string{`error=one,times=1 if .name == "pay"`, `error=two,times=1 if .name == "pay"`},
			[]step{{pay, "-32603 one"}, {pay, "-32603 two"}, {pay, `"first"`}}},
		{"the expression sees the server and the next answer", []string{`error=down if .server == "shop" and .result == "second"`},
			[]step{{pay, `"first"`}, {pay, "-32603 down"}}},
		{"an expression that fails is false", []string{`error=down if .params.arguments.path | test("x")`},
			[]step{{pay, `"first"`}}},
		{"a handshake can fail", []string{`error=down if .method == "initialize" and .server == "shop"`},
			[]step{{initialize("2025-11-25", `{}`), "-32603 down"}}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := connect(t, payTape, withFaults(t, test.faults...))
			c.expect(test.steps...)
			testkit.Equal(t, c.server.Misses(), 0)
		})
	}
}

func TestAFaultDoesNotHideAMiss(t *testing.T) {
	c := connect(t, payTape, withFaults(t, `error=down if .name == "pay"`))
	c.expect(step{tool("pay", `{"cents":500}`), "-32603 down"})
	testkit.Equal(t, c.server.Misses(), 1)
}

func TestBadFaults(t *testing.T) {
	for text, want := range map[string]string{
		`hang`:                  "has no condition",
		`hang if .name ==`:      "bad expression",
		`explode if true`:       `"explode" is not one of`,
		`error if true`:         "error needs a message",
		`crash=3 if true`:       "crash takes no value",
		`hang,times=0 if true`:  "times takes a whole number",
		`status=200 if true`:    "from 400 to 599",
		`delay=soon if true`:    "soon",
		`error=x,times= if .id`: "times takes a whole number",
	} {
		_, err := replay.ParseFault(text, time.ParseDuration)
		testkit.Matches(t, fmt.Sprint(err), want)
	}
}

func TestADelayIsWaitedOutInFull(t *testing.T) {
	server, _ := load(t, payTape, withFaults(t, `delay=1m if true`, `delay=5s if true`))
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var out testkit.Buffer
		testkit.Must(t, server.ServeStdio(strings.NewReader(pay), &out))
		testkit.Equal(t, time.Since(start), 65*time.Second)
		testkit.Matches(t, out.String(), `"first"`)
	})
}

// overStdio returns what a client gets that sends some messages and then waits for a day, and how the server ended.
func overStdio(t *testing.T, server *replay.Server, messages ...string) (outline string) {
	synctest.Test(t, func(t *testing.T) {
		in, client := io.Pipe()
		go func() {
			for _, msg := range messages {
				_, _ = fmt.Fprintln(client, msg)
				time.Sleep(time.Hour)
			}
			time.Sleep(24 * time.Hour)
			_ = client.Close()
		}()
		var out testkit.Buffer
		err := server.ServeStdio(in, &out)
		outline = out.String()
		if crash, ok := errors.AsType[replay.Crash](err); ok {
			outline += crash.Describe()
		}
		time.Sleep(48 * time.Hour)
	})
	return outline
}

func TestHangsAndCrashes(t *testing.T) {
	const (
		seen       = `{"jsonrpc":"2.0","id":1,"result":"seen"}` + "\n"
		unanswered = `> {"id":2,"method":"tools/call","params":{"name":"pay","arguments":{"cents":5}}}` + "\n"
	)
	timed := replay.Options{Timing: true}
	looked := recorded(look, `"seen"`)
	tests := []struct {
		name, tape string
		options    replay.Options
		want       string
	}{
		{"the fault hang", payTape, withFaults(t, `hang if .name == "pay"`), seen},
		{"the fault crash", payTape, withFaults(t, `crash if .name == "pay"`), "exited with code 1"},
		{"a recorded hang", unanswered + looked + `{"exit":0}`, timed, seen},
		{"a hang that the client ended with a signal", looked + unanswered + `{"signal":"SIGKILL"}`, timed, seen},
		{"a crash in a call", looked + unanswered + `{"exit":3}`, timed, "exited with code 3"},
		{"a crash by a signal", looked + unanswered + `{"signal":"SIGSEGV"}`, timed, "was killed by SIGSEGV"},
		{"a crash that a shell reports", looked + unanswered + `{"exit":139}`, timed, "exited with code 139"},
		{"a crash after the last answer", unanswered + looked + `{"exit":3}`, timed, seen + "exited with code 3"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			server, _ := load(t, test.tape, test.options)
			testkit.Equal(t, overStdio(t, server, pay, look), test.want)
		})
	}
}

func TestAServerThatCrashedAsItStarted(t *testing.T) {
	hello := initialize("2025-11-25", `{}`)
	server, _ := load(t, "> "+hello+"\n"+`{"exit":127}`, replay.Options{Timing: true})
	testkit.Equal(t, overStdio(t, server, hello), "exited with code 127")
}

func TestFaultsOverHTTP(t *testing.T) {
	server, _ := load(t, payTape, withFaults(t, `status=429,times=1 if .name == "pay"`, `crash,times=1 if .name == "pay"`))
	url := serve(t, server)
	testkit.Matches(t, testkit.StatusAndBody(t, testkit.Fetch(t, http.MethodPost, url, pay)), `^429 .*HTTP 429`)
	if response, err := http.Post(url, "application/json", strings.NewReader(pay)); err == nil {
		t.Errorf("the connection did not break: %s", testkit.StatusAndBody(t, response))
	}
	testkit.Matches(t, testkit.StatusAndBody(t, testkit.Fetch(t, http.MethodPost, url, pay)), `^200 .*"first"`)
}
