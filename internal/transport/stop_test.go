//go:build unix

package transport_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
)

// stubborn is a server with a child, which both ignore SIGTERM and their stdin.
const stubborn = `trap "" TERM; sleep 1000 & echo ready; wait`

func TestARunawayDescendantDoesNotKeepTheOutputOpen(t *testing.T) {
	// With job control on, the descendant leaves the server's process group. It ends when the pipe is closed.
	for name, descendant := range map[string]string{
		"it floods":   "yes",
		"it chatters": "while echo y; do sleep 0.01; done",
	} {
		t.Run(name, func(t *testing.T) {
			script := "set -m; (" + descendant + ") & read line; echo last words"
			server, err := transport.Start([]string{"bash", "-c", script}, nil)
			testkit.Must(t, err)
			defer server.Stdout.Close()
			testkit.Must(t, server.Stdin.Close())
			lastWords := 0
			lines := bufio.NewScanner(server.Stdout)
			for lines.Scan() {
				lastWords += strings.Count(lines.Text(), "last words")
			}
			testkit.Must(t, lines.Err())
			testkit.Equal(t, lastWords, 1)
		})
	}
}

func TestWhatADeadServerWroteIsReadInFull(t *testing.T) {
	server, err := transport.Start([]string{"head", "-c", "10000", "/dev/zero"}, nil)
	testkit.Must(t, err)
	server.Wait()
	output, err := io.ReadAll(server.Stdout)
	testkit.Must(t, err)
	testkit.Equal(t, len(output), 10000)
}

func TestKillAllKillsWholeTrees(t *testing.T) {
	server, err := transport.Start([]string{"sh", "-c", stubborn}, nil)
	testkit.Must(t, err)
	_, err = bufio.NewReader(server.Stdout).ReadString('\n')
	testkit.Must(t, err)
	transport.KillAll()
	testkit.Equal(t, server.Wait().Signal, "SIGKILL")
}

func TestAbortKillsAStubbornServer(t *testing.T) {
	conn, err := transport.Spawn([]string{"sh", "-c", stubborn}, nil, nil)
	testkit.Must(t, err)
	until(t, conn, "ready")
	conn.Abort()
	testkit.Equal(t, (<-conn.Events()).End.Signal, "SIGKILL")
}

func TestAShellsTreeEndsWithItsContext(t *testing.T) {
	output, writer, err := os.Pipe()
	testkit.Must(t, err)
	defer output.Close()
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		_, _ = output.Read(make([]byte, 1))
		cancel(interrupted)
	}()
	testkit.Equal(t, transport.RunShell(ctx, stubborn, nil, writer), interrupted)

	testkit.Must(t, writer.Close())
	_, err = io.ReadAll(output) // this ends only when the child is gone too
	testkit.Must(t, err)
}

func TestWhatAShellLeavesRunningStays(t *testing.T) {
	t.Chdir(t.TempDir())
	const line = `mkfifo gate; (read word < gate; echo $word > heard) >/dev/null 2>&1 &`
	testkit.Must(t, transport.RunShell(t.Context(), line, nil, io.Discard))
	transport.KillAll()
	testkit.Must(t, os.WriteFile("gate", []byte("hello\n"), 0o600))
	testkit.Eventually(t, "the daemon's answer", func() bool {
		heard, _ := os.ReadFile("heard")
		return string(heard) == "hello\n"
	})
}

func TestAPipeIsCompleteOnceItsWriterHasClosedIt(t *testing.T) {
	pipe, writer, err := os.Pipe()
	testkit.Must(t, err)
	defer pipe.Close()
	_, _ = fmt.Fprint(writer, "unread")
	testkit.Equal(t, transport.IsComplete(pipe), false)
	testkit.Must(t, writer.Close())
	testkit.Eventually(t, "the hang-up", func() bool { return transport.IsComplete(pipe) })
}
