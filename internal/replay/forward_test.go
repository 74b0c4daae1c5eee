package replay_test

import (
	"errors"
	"io"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

type pipe struct {
	io.Reader
	io.WriteCloser
}

func (p pipe) CloseWrite() error { return p.Close() }

func TestTheSDKCannotTellForwardedCallsFromItsServer(t *testing.T) {
	// In the newer era a subscription belongs to the tape, so it does not get the real server's changes.
	const version = "2025-11-25"
	remote := testkit.ServeSDK(t, version)
	start := func() replay.Pipe {
		serverIn, toServer := io.Pipe()
		fromServer, serverOut := io.Pipe()
		go func() {
			defer serverOut.Close()
			ignore := func(error) {}
			client := record.Client{In: serverIn, Out: serverOut, Timeout: time.Minute}
			record.Bridge(client, remote.Dial(), record.New(io.Discard, "1", nil, ignore), tape.Header{}, ignore)
		}()
		return pipe{fromServer, toServer}
	}
	const hello = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{"listChanged":true}},"serverInfo":{"name":"sdk","version":"1"}}`
	server, _ := load(t, recorded(initialize(version, `{}`), hello), replay.Options{Strict: true})
	forwarded := testkit.Converse(t, testkit.OverPipes(t, func(in io.Reader, out io.Writer) {
		_ = server.Forwarding(func() (replay.Pipe, error) { return start(), nil }).ServeStdio(in, out)
	}), version)

	direct := testkit.Converse(t, testkit.OverHTTP(testkit.ServeSDK(t, version).URL.String()), version)
	testkit.Equal(t, forwarded, direct)
	testkit.Equal(t, server.Misses(), 0)
}

func TestARealServerThatCannotStartIsAMiss(t *testing.T) {
	c := connect(t, payTape, replay.Options{Strict: true})
	start := func() (replay.Pipe, error) { return nil, errors.New("no such program") }
	c.Client = c.server.Forwarding(start).NewClient(t.Context(), c.receive)
	c.expect(step{look, `"seen"`}, step{tool("new", `{}`), "-32603 mcptape: tools/call new: it is not on the tape, and no such program"})
	testkit.Equal(t, c.server.Misses(), 1)
}
