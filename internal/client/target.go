package client

import (
	"context"
	"fmt"
	"io"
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
func (t Target) connect(ctx context.Context, env []string) (transport.Conn, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if t.Setup != "" {
		if err := t.runSetup(ctx, env); err != nil {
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

func (t Target) runSetup(ctx context.Context, env []string) error {
	var output lastBytes
	err := transport.RunShell(ctx, t.Setup, env, &output)
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("--setup failed: %s", strings.TrimSpace(err.Error()+"\n"+string(output)))
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(p []byte) (int, error) {
	const kept = 2000
	all := append(*b, p...)
	*b = all[max(0, len(all)-kept):]
	return len(p), nil
}
