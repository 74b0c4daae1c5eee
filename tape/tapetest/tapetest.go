// Package tapetest tests an agent offline. The first run of a test records the agent's MCP servers
// on a tape. Later runs answer from that tape, and fail if the agent skips, repeats or changes a call.
//
// It needs the mcptape program: on PATH, or named by $MCPTAPE.
package tapetest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
)

// A Run is one test's use of its tape. Tests may run in parallel, each with its own.
type Run struct {
	t      testing.TB
	cmd    *exec.Cmd
	env    []string
	report bytes.Buffer

	mu  sync.Mutex
	in  io.WriteCloser
	out *json.Decoder
}

// A Call is a request of the agent's with its answer. Secrets are hidden, as on a tape.
type Call struct {
	// Server is the name that the server was started under, and Name that of the tool, prompt or resource.
	Server, Method, Name string
	// Status is "ok", "error", "tool error" or another status of package tape.
	Status                string
	Params, Result, Error json.RawMessage
}

// Start replays the tape at path for the rest of the test, or records it if it does not exist.
// Flags are those of "mcptape test", such as "--ordered". The verdict is given when the test
// ends, and a test that does not pass writes no tape.
func Start(t testing.TB, path string, flags ...string) *Run {
	t.Helper()
	program := cmp.Or(os.Getenv("MCPTAPE"), "mcptape")
	r := &Run{t: t, cmd: exec.Command(program, slices.Concat([]string{"test", path}, flags)...)}
	r.cmd.Stderr = &r.report
	if err := r.start(); err != nil {
		t.Fatalf("tapetest: %v; put mcptape on PATH, or set $MCPTAPE to its path", err)
	}
	// If this process dies, stdin closes too. Until the test has passed, that must not count as success.
	r.tell("failed")
	var greeting struct{ Env map[string]string }
	if err := r.out.Decode(&greeting); err != nil {
		err = r.wait()
		t.Fatalf("tapetest: %v\n%s", err, &r.report)
	}
	for _, name := range slices.Sorted(maps.Keys(greeting.Env)) {
		r.env = append(r.env, name+"="+greeting.Env[name])
	}
	t.Cleanup(r.finish)
	return r
}

func (r *Run) start() error {
	in, err := r.cmd.StdinPipe()
	if err != nil {
		return err
	}
	out, err := r.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	r.in = in
	r.out = json.NewDecoder(out)
	return r.cmd.Start()
}

// Command returns a command to start in the place of a stdio server, such as for an SDK's CommandTransport.
// Name tells the agent's servers apart. The server itself is started only to be recorded.
func (r *Run) Command(name string, server ...string) *exec.Cmd {
	cmd := exec.Command(r.cmd.Path, slices.Concat([]string{"record", "--name", name, "--"}, server)...)
	cmd.Env = append(os.Environ(), r.env...)
	return cmd
}

// Env returns the variables, as NAME=VALUE, to add for an agent that starts "mcptape record" by itself.
func (r *Run) Env() []string { return slices.Clone(r.env) }

// Calls returns the calls that have been made so far, in order, without lists, pings and handshakes.
func (r *Run) Calls() []Call {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tell("calls")
	var answer struct{ Calls []Call }
	if err := r.out.Decode(&answer); err != nil {
		r.t.Errorf("tapetest: mcptape has ended: %v", err)
	}
	return answer.Calls
}

func (r *Run) tell(word string) {
	_, _ = fmt.Fprintln(r.in, word) // if mcptape has ended, its exit says why
}

func (r *Run) wait() error {
	_ = r.in.Close()
	var verdict json.RawMessage
	_ = r.out.Decode(&verdict) // the exit code and the report say the same
	return r.cmd.Wait()
}

func (r *Run) finish() {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.t.Failed() && !r.t.Skipped() && !isPanicking() {
		r.tell("passed")
	}
	switch err := r.wait(); {
	case r.t.Skipped():
	case err != nil:
		r.t.Errorf("tapetest: %v\n%s", err, &r.report)
	default:
		r.t.Log(r.report.String())
	}
}

// isPanicking is for a cleanup, which runs before package testing has marked a test that panics as failed.
func isPanicking() bool { return bytes.Contains(debug.Stack(), []byte("\npanic(")) }
