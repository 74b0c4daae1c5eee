//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcptape/mcptape/internal/check"
)

// Each of these has a file, learn_NAME_test.go. The slowest come first.
var realServers = []realServer{
	mlflowServer, playwrightServer, helpdeskServer, everythingServer, gitServer,
	timeServer, goplsServer, filesystemServer, memoryServer, ticketsServer,
}

// A realServer is a server, a session with it, and bugs that a check of that session must catch.
type realServer struct {
	name string
	// code is a file or directory that is copied into each checkout, so that a bug can be put into it.
	code string
	// files is a txtar archive of the checkout's other files. Its setup.sh runs before each start.
	files   string
	command []string
	env     []string
	client  peer
	// breaksProtocol means that lint finds an error in the recording.
	breaksProtocol bool
	// clockAt is the first call whose answer shows the clock, or "" if none does.
	clockAt string
	bugs    []bug
}

// A bug replaces the only occurrence of a text in a file of the checkout.
type bug struct {
	name     string
	file     string
	from, to string
	// at is the first call that must fail. The second call with a label is "LABEL #2".
	at string
}

// A score counts the checks of one kind.
type score struct{ right, all int }

func (s *score) add(right bool) {
	s.all++
	if right {
		s.right++
	}
}

func (s score) String() string { return fmt.Sprintf("%d of %d", s.right, s.all) }

func TestLearnOnRealServers(t *testing.T) {
	runs := make([]score, len(realServers))
	bugs := make([]score, len(realServers))
	t.Cleanup(func() { t.Log(scoreTable(runs, bugs)) })
	for i, server := range realServers {
		t.Run(server.name, func(t *testing.T) {
			t.Parallel()
			ws := server.checkout(t)
			server.learn(ws)
			runs[i] = server.passes(t, ws)
			bugs[i] = server.catchesBugs(t, ws.read("stable.jsonl"))
		})
	}
}

func scoreTable(runs, bugs []score) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\nserver\truns passed\tbugs caught")
	for i, server := range realServers {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", server.name, runs[i], bugs[i])
	}
	_ = table.Flush()
	return text.String()
}

// checkout returns a new directory with the server's code and data.
func (s realServer) checkout(t *testing.T) *workspace {
	ws := newWorkspace(t).with("TZ=UTC").with(s.env...)
	if s.code != "" {
		// Python's compiled files are valid only if the sources keep their times.
		ws.run(0, "cp", "-a", filepath.Join(repo, s.code), ".")
	}
	ws.must(os.Symlink(peerFile("node_modules"), filepath.Join(ws.dir, "node_modules")))
	ws.write("setup.sh", "")
	for _, file := range txtar.Parse([]byte(s.files)).Files {
		ws.write(file.Name, string(file.Data))
	}
	return ws
}

// toolFile returns the path of something that the Makefile installs.
func toolFile(name string) string { return filepath.Join(repo, ".tools", name) }

const setup = "sh -e setup.sh"

// learn records the session, learns once, and writes stable.jsonl.
func (s realServer) learn(ws *workspace) {
	ws.run(0, strings.Fields(setup)...)
	s.client(ws, mcptape("record -o tape.jsonl", s.command)...)
	lintCode := 0
	if s.breaksProtocol {
		lintCode = 1
	}
	ws.run(lintCode, "mcptape", "lint", "tape.jsonl")
	report := ws.run(0, mcptape("check --learn tape.jsonl --setup", s.command, setup)...)
	ws.write("stable.jsonl", ws.run(0, "mcptape", "export", "--stable", "tape.jsonl"))
	ws.Cleanup(func() {
		if ws.Failed() {
			ws.Logf("--learn said:\n%s", report)
		}
	})
}

// passes checks the unchanged server in other places and at other times.
func (s realServer) passes(t *testing.T, first *workspace) (runs score) {
	stable := first.read("stable.jsonl")
	runs.add(t.Run("again", func(t *testing.T) {
		s.check(&workspace{t, first.dir, first.env}, stable, 0).mustPass(t)
	}))
	runs.add(t.Run("moved", func(t *testing.T) {
		s.check(s.checkout(t), stable, 0).mustPass(t)
	}))
	for _, zone := range []string{"Asia/Kathmandu", "America/Los_Angeles"} {
		runs.add(t.Run("in "+filepath.Base(zone), func(t *testing.T) {
			ws := s.checkout(t).with("TZ=" + zone)
			if ws.run(0, "date", "+%z") == "+0000\n" {
				t.Fatalf("%s is unknown: install tzdata", zone)
			}
			s.check(ws, stable, 0).mustPass(t)
		}))
	}
	runs.add(t.Run("40 days later", func(t *testing.T) {
		s.check(s.checkout(t), stable, 40*24, "--clock", "40d").mustPass(t)
	}))
	if s.clockAt != "" {
		// This shows that faketime reaches the server. The odd hours are for answers with only a time of day.
		t.Run("later without --clock", func(t *testing.T) {
			s.check(s.checkout(t), stable, 40*24+5).mustFailAt(t, s.clockAt)
		})
	}
	return runs
}

func (s realServer) catchesBugs(t *testing.T, stable string) (caught score) {
	if len(s.bugs) < 3 {
		t.Errorf("%d bugs, want at least 3", len(s.bugs))
	}
	for _, b := range s.bugs {
		caught.add(t.Run(b.name, func(t *testing.T) {
			ws := s.checkout(t)
			text := ws.read(b.file)
			if count := strings.Count(text, b.from); count != 1 {
				t.Fatalf("%s has %q %d times, want once", b.file, b.from, count)
			}
			ws.write(b.file, strings.Replace(text, b.from, b.to, 1))
			s.check(ws, stable, 0).mustFailAt(t, b.at)
		}))
	}
	return caught
}

// A checkResult is what one run of check said.
type checkResult struct {
	code   int
	report check.Report
}

// check runs mcptape on the real clock, and the server and its setup hoursAhead of it.
func (s realServer) check(ws *workspace, stable string, hoursAhead int, flags ...string) checkResult {
	ws.Helper()
	var faketime []string
	if hoursAhead != 0 {
		faketime = []string{"faketime", "-m", "--exclude-monotonic", "-f", fmt.Sprintf("+%dh", hoursAhead)}
		// Files that exist today keep their times.
		ws = ws.with("NO_FAKE_STAT=1", "FAKE_UTIME=0")
	}
	ws.write("stable.jsonl", stable)
	flags = append(flags, "--setup", strings.Join(append(faketime, setup), " "))
	stdout, stderr, code := ws.try(mcptape("check --json stable.jsonl", slices.Concat(faketime, s.command), flags...)...)
	result := checkResult{code: code}
	if code > 1 || json.Unmarshal([]byte(stdout), &result.report) != nil {
		ws.Fatalf("exit %d\n%s\n%s", code, stdout, stderr)
	}
	return result
}

// failures returns the calls that failed, and their names as in bug.at.
func (r checkResult) failures() (names []string, calls []*check.Verdict) {
	seen := map[string]int{}
	for _, session := range r.report.Sessions {
		for _, call := range session.Calls {
			seen[call.Label]++
			if call.Outcome != check.Failed {
				continue
			}
			name := call.Label
			if seen[name] > 1 {
				name = fmt.Sprintf("%s #%d", name, seen[name])
			}
			names = append(names, name)
			calls = append(calls, call)
		}
	}
	return names, calls
}

func (r checkResult) mustPass(t *testing.T) {
	t.Helper()
	if _, calls := r.failures(); r.code != 0 || r.report.Passed == 0 {
		t.Errorf("false failure: exit %d, %d passed\n%s", r.code, r.report.Passed, indented(calls))
	}
}

func (r checkResult) mustFailAt(t *testing.T, want string) {
	t.Helper()
	names, calls := r.failures()
	switch {
	case r.code != 1 || len(calls) == 0:
		t.Errorf("missed: exit %d, want a failure at %s", r.code, want)
	case names[0] != want:
		t.Errorf("failed at %q, want %s first\n%s", names, want, indented(calls))
	case len(calls[0].Details) == 0:
		t.Errorf("%s failed, but not for a changed answer\n%s", want, indented(calls))
	}
}

func indented(calls []*check.Verdict) []byte {
	text, _ := json.MarshalIndent(calls, "", "  ")
	return text
}
