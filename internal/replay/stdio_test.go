package replay_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

const (
	work     = `{"id":1,"method":"work"}`
	slowTape = `
		{"time":"2026-03-01T09:00:00.000000Z","from":"client","msg":` + work + `}
		{"time":"2026-03-01T10:00:00.000000Z","from":"server","msg":{"jsonrpc":"2.0","id":1,"result":{}}}`
)

// The test runs on synctest's clock, so it takes no real time.
func TestTheEndOfInputCutsALongDelayShort(t *testing.T) {
	server, _ := load(t, slowTape, replay.Options{Timing: true})
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var out testkit.Buffer
		testkit.Must(t, server.ServeStdio(strings.NewReader(work), &out))
		testkit.Equal(t, time.Since(start), 1500*time.Millisecond)
		testkit.Equal(t, out.String(), `{"jsonrpc":"2.0","id":1,"result":{}}`+"\n")
	})
}

func TestAFailedWriteEndsReplayWhileItsInputIsOpen(t *testing.T) {
	server, _ := load(t, recorded(work, `{}`, asked(elicit, accept)), replay.Options{})
	synctest.Test(t, func(t *testing.T) {
		silent, writer := io.Pipe()
		defer writer.Close()
		reader, out := io.Pipe()
		testkit.Must(t, reader.Close())
		err := server.ServeStdio(io.MultiReader(strings.NewReader(work+"\n"), silent), out)
		testkit.Equal(t, errors.Is(err, io.ErrClosedPipe), true)
	})
}
