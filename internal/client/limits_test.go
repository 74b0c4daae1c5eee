package client_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

func TestInventedIDsAreSmallAndNew(t *testing.T) {
	tests := []struct {
		name            string
		announced, sent []string
		want            string // the ids of initialize, of what was sent, and of a ping of the client's own
	}{
		{"a script counts from 1", nil, []string{"1", "2"}, "0 1 2 1003"},
		{"a script counts from 0", nil, []string{"0", "1"}, "1001 0 1 1002"},
		{"a tape's ids are known", []string{"1", "0"}, []string{"1", "0"}, "1002 1 0 1003"},
		{"a script comes to an id of ours", nil, []string{"1", "0"}, "0 1 1002 1003"},
		{"ids that are not counts", nil, []string{`"0"`, "1700000000000"}, `0 "0" 1700000000000 1000`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var ids []string
			options := client.Options{OnEnd: func(call *tape.Call) { ids = append(ids, string(call.ID)) }}
			for _, id := range test.announced {
				options.IDs = append(options.IDs, []byte(id))
			}
			c, _ := dial(t, peer, options)
			for _, id := range test.sent {
				request := mcp.NewRequest([]byte(id), mcp.Ping, nil)
				c.Prepare(mcp.Parse(request))
				testkit.Must(t, c.Await(c.Send(c.Adapt(request))[0], transport.NewDeadline(time.Minute)))
			}
			_, err := c.Call(mcp.Ping, nil)
			testkit.Must(t, err)
			testkit.Equal(t, strings.Join(ids, " "), test.want)
		})
	}
}

func TestRepliesThatTheServerDoesNotReadAreDropped(t *testing.T) {
	// The server answers the second call with the number of replies that came before it.
	const flood = `for id in $(seq 20); do echo '{"id":'$id',"method":"ping"}'; done; echo '{"id":0,"result":{}}'
		until [ -e "$0" ]; do sleep 0.01; done
		echo '{"id":1000,"result":'$(sed '/"count"/q' | grep -c result)'}'; cat`
	startReading := filepath.Join(t.TempDir(), "read")
	result := fmt.Appendf(nil, `{"pad":%q}`, strings.Repeat("x", 1<<20))
	var warnings testkit.Buffer
	c, _ := dial(t, client.Target{Command: []string{"sh", "-c", flood, startReading}}, client.Options{
		Reply: func(request *tape.Call) []byte { return mcp.NewResult(request.ID, result) },
		Warnf: warnings.Warnf,
	})
	_, err := c.Call(mcp.Ping, nil)
	testkit.Must(t, err)
	testkit.Matches(t, warnings.String(), `\A.*8 MiB of replies unread.*\n\z`)

	testkit.Must(t, os.WriteFile(startReading, nil, 0o600))
	count, err := c.Call("count", nil)
	testkit.Must(t, err)
	testkit.Matches(t, string(count.Result), `^(8|9|10)$`)
}

func TestAnInterruptionStopsTheServerWhileTheClientIsBusy(t *testing.T) {
	interrupted := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	server := client.Target{Command: []string{"sh", "-c", `trap "" TERM; echo $$ >&2; exec cat`}}
	c, err := client.Dial(ctx, server, client.Options{OnLine: func(line *tape.Line) {
		if line.From != tape.Stderr {
			return
		}
		pid, err := strconv.Atoi(string(line.Text))
		testkit.Must(t, err)
		process, err := os.FindProcess(pid)
		testkit.Must(t, err)
		cancel(interrupted)
		testkit.Eventually(t, "the server's end", func() bool { return process.Signal(syscall.Signal(0)) != nil })
	}})
	testkit.Must(t, err)
	c.Pause(time.Hour)
	_, err = c.Close()
	testkit.Equal(t, err, interrupted)

	_, err = client.Dial(ctx, client.Target{Command: peer.Command, Setup: "sleep 1000"}, client.Options{})
	testkit.Equal(t, err, interrupted)
}

func TestRequestsThatComeWhileClosingAreNotKept(t *testing.T) {
	const asks = `for id in 1 2 3; do echo '{"id":'$id',"method":"ping"}'; done; : > "$0"; cat >/dev/null`
	asked := filepath.Join(t.TempDir(), "asked")
	var held, mostHeld int
	c, err := client.Dial(t.Context(), client.Target{Command: []string{"sh", "-c", asks, asked}}, client.Options{
		OnLine: func(line *tape.Line) {
			if line.From == tape.Server {
				held++
				mostHeld = max(mostHeld, held)
			}
		},
		OnEnd: func(*tape.Call) { held-- },
	})
	testkit.Must(t, err)
	testkit.Eventually(t, "the requests", func() bool {
		_, err := os.Stat(asked)
		return err == nil
	})
	_, err = c.Close() // the client reads nothing before this
	testkit.Must(t, err)
	testkit.Equal(t, mostHeld, 1)
}
