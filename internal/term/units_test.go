package term_test

import (
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestDuration(t *testing.T) {
	tests := []struct {
		duration time.Duration
		want     string
	}{
		{412 * time.Microsecond, "0.41ms"},
		{999 * time.Microsecond, "1.0ms"},
		{12500 * time.Microsecond, "12.5ms"},
		{99960 * time.Microsecond, "100ms"},
		{999600 * time.Microsecond, "1.00s"},
		{99 * time.Second, "99.00s"},
		{100400 * time.Millisecond, "1m40s"},
	}
	for _, test := range tests {
		testkit.Equal(t, term.Duration(test.duration), test.want)
		testkit.Equal(t, term.Milliseconds(term.LatencyOf(test.duration, true)), test.want)
	}
}

func TestLatencyOf(t *testing.T) {
	testkit.Equal(t, *term.LatencyOf(3489700*time.Nanosecond, true), 3.489)
	testkit.Equal(t, term.LatencyOf(time.Second, false), nil)
	testkit.Equal(t, term.Milliseconds(nil), "-")
}

func TestSize(t *testing.T) {
	tests := []struct {
		bytes int64
		want  string
	}{
		{0, "0 B"},
		{999, "999 B"},
		{1000, "1.0 kB"},
		{999_949, "999.9 kB"},
		{999_999, "1.0 MB"},
		{2_500_000_000_000, "2500.0 GB"},
	}
	for _, test := range tests {
		testkit.Equal(t, term.Size(test.bytes), test.want)
	}
}

func TestCount(t *testing.T) {
	for n, want := range []string{"0 calls", "1 call", "2 calls"} {
		testkit.Equal(t, term.Count(n, "call"), want)
	}
}
