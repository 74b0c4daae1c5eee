package tapetest_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape/tapetest"
)

// TestMain builds mcptape and the example server, and puts them on PATH.
func TestMain(m *testing.M) {
	bin, err := os.MkdirTemp("", "tapetest")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(bin) }()
	if output, err := exec.Command("go", "build", "-o", bin, "../..", "../../examples/notes").CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	for name, value := range map[string]string{
		"PATH": bin + string(filepath.ListSeparator) + os.Getenv("PATH"), "MCPTAPE_DIR": bin, "CI": "", "MCPTAPE": "",
	} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

// addNotes is an agent that swallows its errors.
func addNotes(t *testing.T, server *exec.Cmd, titles ...string) {
	client := sdk.NewClient(&sdk.Implementation{Name: "agent", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	testkit.Must(t, err)
	defer session.Close()
	for _, title := range titles {
		_, _ = session.CallTool(t.Context(), &sdk.CallToolParams{Name: "add_note", Arguments: map[string]any{"title": title}})
	}
}

// An inner stands for a test whose failure is the expected result.
type inner struct {
	testing.TB
	cleanups []func()
	failures string
}

func (i *inner) Cleanup(f func())                  { i.cleanups = append(i.cleanups, f) }
func (i *inner) Errorf(format string, args ...any) { i.failures += fmt.Sprintf(format, args...) }
func (i *inner) Failed() bool                      { return i.failures != "" }

func (i *inner) Fatalf(format string, args ...any) {
	i.Errorf(format, args...)
	panic("the test ends here")
}

// failuresOf runs a test as package testing does: its cleanups run before a panic is recovered.
func failuresOf(t *testing.T, test func(testing.TB)) (failures string) {
	i := &inner{TB: t}
	defer func() {
		_ = recover()
		failures = i.failures
	}()
	defer func() {
		for _, cleanup := range i.cleanups {
			cleanup()
		}
	}()
	test(i)
	return ""
}

func TestEightTestsRecordAndReplayAtOnce(t *testing.T) {
	folder := t.TempDir()
	for _, server := range []string{"notes", "no-such-server"} {
		t.Run(server, func(t *testing.T) {
			for n := range 8 {
				title := fmt.Sprint("note", n)
				t.Run(title, func(t *testing.T) {
					t.Parallel()
					run := tapetest.Start(t, filepath.Join(folder, title+".jsonl"))
					addNotes(t, run.Command("notes", server), title)
					calls := run.Calls()
					testkit.Equal(t, len(calls), 1)
					testkit.Equal(t, calls[0].Server+" "+calls[0].Name+" "+calls[0].Status, "notes add_note ok")
					testkit.Matches(t, string(calls[0].Result), title)
				})
			}
		})
	}
}

func TestTheVerdictFailsTheTest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes.jsonl")
	adding := func(titles string, flags ...string) string {
		return failuresOf(t, func(test testing.TB) {
			server := exec.Command("mcptape", "record", "--name", "notes", "--", "notes")
			server.Env = tapetest.Start(test, path, flags...).Env()
			addNotes(t, server, strings.Fields(titles)...)
		})
	}
	testkit.Equal(t, adding("a b"), "")
	testkit.Equal(t, adding("b a"), "")
	testkit.Matches(t, adding("a"), `not made: .*"b"`)
	testkit.Matches(t, adding("b a", "--ordered"), `too early: .*"b"`)
	testkit.Matches(t, adding("a b", "--no-such-flag"), `test has no flag --no-such-flag`)
}

func TestATestThatDoesNotPassWritesNoTape(t *testing.T) {
	for name, fail := range map[string]func(testing.TB){
		"an error": func(test testing.TB) { test.Errorf("wrong") },
		"a panic":  func(testing.TB) { panic("wrong") },
	} {
		path := filepath.Join(t.TempDir(), "notes.jsonl")
		failures := failuresOf(t, func(test testing.TB) {
			addNotes(t, tapetest.Start(test, path).Command("notes", "notes"), "a")
			fail(test)
		})
		testkit.Matches(t, failures, "the tape is not written")
		if _, err := os.Stat(path); err == nil {
			t.Errorf("after %s there is a tape", name)
		}
	}
}
