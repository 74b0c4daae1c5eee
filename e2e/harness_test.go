// Package e2e tests the built program against real SDKs, servers and clients.
// The tests that need more than Go are behind the build tag e2e; make e2e runs them.
package e2e

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	repo, _ = filepath.Abs("..")
	bin     string
)

func TestMain(m *testing.M) {
	var err error
	bin, err = os.MkdirTemp("", "mcptape-e2e")
	if err != nil {
		log.Fatal(err)
	}
	buildPrograms()
	_ = os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	code := m.Run()
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

// buildPrograms builds mcptape and the Go servers into bin, with the race detector if the tests have it.
func buildPrograms() {
	args := []string{"build", "-o", bin + string(filepath.Separator)}
	// Like a release, they use no cgo. With it each thread has a large stack, which counts against a test's memory cap.
	cgo := "CGO_ENABLED=0"
	info, _ := debug.ReadBuildInfo()
	if slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
		cgo = "CGO_ENABLED=1"
	}
	args = append(args, ".", "./examples/notes", "./internal/testkit/goagent")
	args = append(args, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")
	build := exec.Command("go", args...)
	build.Dir = repo
	build.Env = append(os.Environ(), cgo)
	if output, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
}

// A workspace is a directory to work in, with its own home and a minimal environment.
type workspace struct {
	testing.TB
	dir string
	env []string
}

func newWorkspace(t testing.TB) *workspace {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GORACE=atexit_sleep_ms=0 halt_on_error=1"}
	return &workspace{t, dir, env}
}

// with returns the same workspace with more environment variables.
func (ws *workspace) with(env ...string) *workspace {
	return &workspace{ws.TB, ws.dir, slices.Concat(ws.env, env)}
}

func (ws *workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = ws.dir
	cmd.Env = ws.env
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func (ws *workspace) try(args ...string) (stdout, stderr string, code int) {
	ws.Helper()
	var out, errs bytes.Buffer
	cmd := ws.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		ws.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// run returns the stdout of a command that must end with the given exit code.
func (ws *workspace) run(want int, args ...string) string {
	ws.Helper()
	stdout, stderr, code := ws.try(args...)
	if code != want {
		ws.Fatalf("%.300q: exit %d, want %d\n%s\n%s", args, code, want, stdout, stderr)
	}
	return stdout
}

func (ws *workspace) write(name, content string) {
	ws.Helper()
	path := filepath.Join(ws.dir, name)
	ws.must(os.MkdirAll(filepath.Dir(path), 0o755))
	ws.must(os.WriteFile(path, []byte(content), 0o644))
}

func (ws *workspace) read(name string) string {
	ws.Helper()
	content, err := os.ReadFile(filepath.Join(ws.dir, name))
	ws.must(err)
	return string(content)
}

func (ws *workspace) must(err error) {
	ws.Helper()
	if err != nil {
		ws.Fatal(err)
	}
}

func (ws *workspace) matches(text string, patterns ...string) {
	ws.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			ws.Errorf("no match for %s in:\n%.6000s", pattern, text)
		}
	}
}

func (ws *workspace) same(what, got, want string) {
	ws.Helper()
	if got != want {
		ws.Errorf("%s:\n got %.3000s\nwant %.3000s", what, got, want)
	}
}

func (ws *workspace) eventually(what string, done func() bool) {
	ws.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ws.Fatalf("gave up waiting for %s", what)
		}
	}
}

// start runs a command until stop is called or the test ends.
func (ws *workspace) start(cmd *exec.Cmd) (stop func() int) {
	ws.Helper()
	ws.must(cmd.Start())
	stop = sync.OnceValue(func() int {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	})
	ws.Cleanup(func() { stop() })
	return stop
}

// listen starts mcptape and returns the URL that it prints. Stopping it requires a clean exit.
func (ws *workspace) listen(args ...string) (url string, stop func()) {
	ws.Helper()
	messages, err := os.CreateTemp(ws.dir, "stderr")
	ws.must(err)
	defer messages.Close()
	cmd := ws.command(append([]string{"mcptape"}, args...)...)
	cmd.Stdout, cmd.Stderr = messages, messages
	end := ws.start(cmd)
	printed := func() string { return ws.read(filepath.Base(messages.Name())) }
	ws.eventually("a URL", func() bool {
		url = strings.TrimSpace(regexp.MustCompile(`http://\S+\n`).FindString(printed()))
		return url != ""
	})
	return url, func() {
		ws.Helper()
		if code := end(); code != 0 {
			ws.Errorf("%q: exit %d\n%s", args, code, printed())
		}
	}
}

func freePort(ws *workspace) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ws.must(err)
	defer listener.Close()
	return listener.Addr().String()
}

// goServer starts the Go SDK's conformance server over HTTP. Stateless, it speaks the modern era.
func (ws *workspace) goServer(stateless bool) (url string, stop func() int) {
	address := freePort(ws)
	stop = ws.start(ws.command("everything-server", "-http", address, fmt.Sprintf("-stateless=%t", stateless)))
	ws.eventually("the server", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address + "/mcp", stop
}

// A peer runs a client against a URL or a command, and returns all that it saw.
type peer func(ws *workspace, target ...string) string

// fourPairings records a client over each transport, and replays and checks each tape over each.
func fourPairings(ws *workspace, client peer, modern bool) {
	for _, recordedOver := range []string{"stdio", "http"} {
		file := recordedOver + ".jsonl"
		upstream, _ := ws.goServer(modern)
		var live string
		if recordedOver == "stdio" {
			live = client(ws, "mcptape", "record", "-o", file, "--", "everything-server")
		} else {
			url, stop := ws.listen("record", "-o", file, "--url", upstream, "--listen", ":0")
			live = client(ws, url)
			stop()
		}
		ws.matches(live, "progress", "elicit", "sampl")
		ws.same(file+" over stdio", client(ws, "mcptape", "replay", "--strict", file), live)
		url, stop := ws.listen("replay", "--strict", file, "--listen", ":0")
		ws.same(file+" over HTTP", client(ws, url), live)
		stop()
		ws.run(0, "mcptape", "check", file, "--", "everything-server")
		upstream, _ = ws.goServer(modern)
		ws.run(0, "mcptape", "check", file, "--url", upstream)
		if recordedOver == "http" {
			upstream, _ = ws.goServer(modern)
			bridged := client(ws, "mcptape", "record", "-o", "bridged.jsonl", "--url", upstream)
			ws.same("a stdio client of the remote server", bridged, live)
		}
	}
}
