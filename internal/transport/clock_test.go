package transport

import (
	"testing"
	"testing/synctest"
	"time"
)

type slowWriter time.Duration

func (w slowWriter) Write(p []byte) (int, error) {
	time.Sleep(time.Duration(w))
	return len(p), nil
}

func TestADeadlineLeavesOutWaitsForOurOwnReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		deadline := NewDeadline(time.Second)
		_, _ = OwnOutput(slowWriter(time.Hour)).Write(nil)
		if deadline.Passed() {
			t.Error("a paused reader used up the server's time")
		}
		for range 10_000 {
			_, _ = OwnOutput(slowWriter(100 * time.Microsecond)).Write(nil)
		}
		if !deadline.Passed() {
			t.Error("a flood of quick writes kept the deadline away")
		}
	})
}
