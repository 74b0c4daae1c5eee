// Package e2e tests the built program against real SDKs, servers and clients.
// The tests that need more than Go are behind the build tag e2e; make e2e runs them.
package e2e

import (
	"bytes"
	"errors"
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

var repo, bin string

func TestMain(m *testing.M) {
	repo, _ = filepath.Abs("..")
	var err error
	if bin, err = os.MkdirTemp("", "mcptape-e2e"); err != nil {
		log.Fatal(err)
	}
	args := []string{"build", "-o", bin + string(filepath.Separator)}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	build := exec.Command("go", append(args, ".", "./examples/notes", "github.com/modelcontextprotocol/go-sdk/conformance/everything-server")...)
	build.Dir = repo
	if output, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
	_ = os.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	code := m.Run()
	_ = os.RemoveAll(bin)
	os.Exit(code)
}

// A desk is a directory to work in, with its own home and a minimal environment.
type desk struct {
	testing.TB
	dir string
	env []string
}

func newDesk(t testing.TB) *desk {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &desk{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GORACE=atexit_sleep_ms=0 halt_on_error=1"}}
}

func (d *desk) with(env ...string) *desk { return &desk{d.TB, d.dir, slices.Concat(d.env, env)} }

func (d *desk) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = d.dir, d.env, 5*time.Second
	return cmd
}

func (d *desk) try(args ...string) (stdout, stderr string, code int) {
	d.Helper()
	var out, errs bytes.Buffer
	cmd := d.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		d.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// run returns the stdout of a command that must end with the given exit code.
func (d *desk) run(want int, args ...string) string {
	d.Helper()
	stdout, stderr, code := d.try(args...)
	if code != want {
		d.Fatalf("%.300q: exit %d, want %d\n%s\n%s", args, code, want, stdout, stderr)
	}
	return stdout
}

func (d *desk) write(name, content string) {
	d.Helper()
	path := filepath.Join(d.dir, name)
	d.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)))
}

func (d *desk) read(name string) string {
	d.Helper()
	content, err := os.ReadFile(filepath.Join(d.dir, name))
	d.must(err)
	return string(content)
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) matches(text string, patterns ...string) {
	d.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			d.Errorf("no match for %s in:\n%.6000s", pattern, text)
		}
	}
}

func (d *desk) same(what, got, want string) {
	d.Helper()
	if got != want {
		d.Errorf("%s:\n got %.3000s\nwant %.3000s", what, got, want)
	}
}

func (d *desk) eventually(what string, done func() bool) {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("gave up waiting for %s", what)
		}
	}
}

// start runs a command until stop is called or the test ends.
func (d *desk) start(cmd *exec.Cmd) (stop func() int) {
	d.Helper()
	d.must(cmd.Start())
	stop = sync.OnceValue(func() int {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill()
		}
		_ = cmd.Wait()
		return cmd.ProcessState.ExitCode()
	})
	d.Cleanup(func() { stop() })
	return stop
}

// listen starts mcptape and returns the URL that it prints. Stopping it requires a clean exit.
func (d *desk) listen(args ...string) (url string, stop func()) {
	d.Helper()
	messages, err := os.CreateTemp(d.dir, "stderr")
	d.must(err)
	defer messages.Close()
	cmd := d.command(append([]string{"mcptape"}, args...)...)
	cmd.Stdout, cmd.Stderr = messages, messages
	end := d.start(cmd)
	printed := func() string { return d.read(filepath.Base(messages.Name())) }
	d.eventually("a URL", func() bool {
		url = strings.TrimSpace(regexp.MustCompile(`http://\S+\n`).FindString(printed()))
		return url != ""
	})
	return url, func() {
		d.Helper()
		if code := end(); code != 0 {
			d.Errorf("%q: exit %d\n%s", args, code, printed())
		}
	}
}

func freePort(d *desk) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	d.must(err)
	defer listener.Close()
	return listener.Addr().String()
}

// goServer starts the Go SDK's conformance server over HTTP. Stateless, it speaks the modern era.
func (d *desk) goServer(stateless bool) (url string, stop func() int) {
	address := freePort(d)
	stop = d.start(d.command("everything-server", "-http", address, fmt.Sprintf("-stateless=%t", stateless)))
	d.eventually("the server", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return "http://" + address + "/mcp", stop
}

// A peer runs a client against a URL or a command, and returns all that it saw.
type peer func(d *desk, target ...string) string

// fourPairings records a client over each transport, and replays and checks each tape over each.
func fourPairings(d *desk, client peer, modern bool) {
	for _, recordedOver := range []string{"stdio", "http"} {
		file := recordedOver + ".jsonl"
		upstream, _ := d.goServer(modern)
		var live string
		if recordedOver == "stdio" {
			live = client(d, "mcptape", "record", "-o", file, "--", "everything-server")
		} else {
			url, stop := d.listen("record", "-o", file, "--url", upstream, "--listen", ":0")
			live = client(d, url)
			stop()
		}
		d.matches(live, "progress", "elicit", "sampl")
		d.same(file+" over stdio", client(d, "mcptape", "replay", "--strict", file), live)
		url, stop := d.listen("replay", "--strict", file, "--listen", ":0")
		d.same(file+" over HTTP", client(d, url), live)
		stop()
		d.run(0, "mcptape", "check", file, "--", "everything-server")
		upstream, _ = d.goServer(modern)
		d.run(0, "mcptape", "check", file, "--url", upstream)
		if recordedOver == "http" {
			upstream, _ = d.goServer(modern)
			d.same("a stdio client of the remote server", client(d, "mcptape", "record", "-o", "bridged.jsonl", "--url", upstream), live)
		}
	}
}
