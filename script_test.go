package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mcptape": main, "peer": testkit.Peer})
}

// TestScripts runs the command line as people use it. Besides testscript's own commands:
//
//	exits N COMMAND...   runs a command that must end with that exit code
//	calls FILE CALL...   writes a script; a CALL is a tool's name, with or without =ARGUMENTS
//	listening NAME       waits for the URL that a background mcptape has printed to the file NAME, and sets $URL
//	await FILE REGEXP    waits until the file matches
//	refusing STATUS      starts a server that answers each tools/call with that HTTP status, and sets $URL
//	utf8                 checks that the last command printed something, and that it is valid UTF-8
func TestScripts(t *testing.T) { runScripts(t, "testdata/script", func(string) error { return nil }) }

// runScripts runs the scripts in dir. Prepare gets each one's folder first.
func runScripts(t *testing.T, dir string, prepare func(workDir string) error) {
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("MCPTAPE_DIR", filepath.Join(env.WorkDir, "tapes"))
			env.Setenv("REPO", root)
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return prepare(env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":     exits,
			"calls":     writeCalls,
			"await":     await,
			"listening": listening,
			"refusing":  refusing,
			"utf8":      printedUTF8,
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func printedUTF8(ts *testscript.TestScript, _ bool, _ []string) {
	if printed := ts.ReadFile("stdout"); printed == "" || !utf8.ValidString(printed) {
		ts.Fatalf("stdout is %q", printed)
	}
}

func writeCalls(ts *testscript.TestScript, _ bool, args []string) {
	var script strings.Builder
	for _, call := range args[1:] {
		name, arguments, _ := strings.Cut(call, "=")
		arguments = cmp.Or(arguments, "{}")
		fmt.Fprintf(&script, `{"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", name, arguments)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(script.String()), 0o600))
}

func awaitMatch(ts *testscript.TestScript, glob, pattern string) string {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		files, _ := filepath.Glob(ts.MkAbs(glob))
		for _, file := range files {
			content, _ := os.ReadFile(file)
			if match := regexp.MustCompile(pattern).Find(content); match != nil {
				return string(match)
			}
		}
	}
	ts.Fatalf("%s never matched %s", glob, pattern)
	return ""
}

func await(ts *testscript.TestScript, _ bool, args []string) { awaitMatch(ts, args[0], args[1]) }

func listening(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("URL", strings.TrimSpace(awaitMatch(ts, args[0], `http://\S+\n`)))
}

func refusing(ts *testscript.TestScript, _ bool, args []string) {
	status, err := strconv.Atoi(args[0])
	ts.Check(err)
	sdkServer := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return testkit.SDKServer() }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte("tools/call")) {
			http.Error(w, "not now", status)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		sdkServer.ServeHTTP(w, r)
	}))
	ts.Defer(server.Close)
	ts.Setenv("URL", server.URL)
}
