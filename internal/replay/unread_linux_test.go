package replay_test

import (
	"os"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestAReaderThatGoesIsNoticedWithoutAWrite(t *testing.T) {
	reader, writer, err := os.Pipe()
	testkit.Must(t, err)
	defer writer.Close()
	gone := replay.Unread(writer)
	testkit.Must(t, reader.Close())
	select {
	case <-gone:
	case <-time.After(time.Minute):
		t.Fatal("the reader has gone unnoticed")
	}
}
