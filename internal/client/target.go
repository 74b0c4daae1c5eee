package client

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

// A Target is the live server: a command, or else a Remote.
type Target struct {
	Command []string
	Remote  *transport.Remote
	// Setup is run by the shell before each connection.
	Setup string
	// Stderr, if set, gets the server's.
	Stderr io.Writer
}

// connect runs the setup and starts a fresh session. Env adds to the environment of both.
func (t Target) connect(env []string) (transport.Conn, error) {
	if t.Setup != "" {
		if err := t.runSetup(env); err != nil {
			return nil, err
		}
	}
	if t.Remote != nil {
		return t.Remote.Dial(), nil
	}
	return transport.Spawn(t.Command, env, t.Stderr)
}

// Header returns what a tape says of this server.
func (t Target) Header() tape.Header {
	if t.Remote != nil {
		return tape.Header{Name: t.Remote.URL.Hostname(), Transport: "http", URL: t.Remote.URL.String(), Cwd: fsutil.Cwd()}
	}
	return tape.Header{Name: mcp.ServerName(t.Command), Transport: "stdio", Command: t.Command, Cwd: fsutil.Cwd()}
}

func (t Target) runSetup(env []string) error {
	shell := transport.Shell(t.Setup)
	shell.Env = append(os.Environ(), env...)
	shell.WaitDelay = transport.Grace / 8 // it may leave a daemon running, which holds the pipe
	output, err := shell.CombinedOutput()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	const shown = 2000
	lastOutput := string(output[max(0, len(output)-shown):])
	return fmt.Errorf("--setup failed: %s", strings.TrimSpace(err.Error()+"\n"+lastOutput))
}
