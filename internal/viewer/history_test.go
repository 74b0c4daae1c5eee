package viewer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestHistoryKeepsTheFirstAndLatestLines(t *testing.T) {
	for _, test := range []struct{ written, want string }{
		{"", "[]"},
		{"head a b", "[head a b]"},
		{"head aa bb cc dd", "[head bb cc dd]"},
		{"head a longer-than-the-limit", "[head longer-than-the-limit]"},
	} {
		h := newHistory(6)
		for line := range strings.FieldsSeq(test.written) {
			_, err := h.Write([]byte(line))
			testkit.Must(t, err)
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		testkit.Equal(t, fmt.Sprintf("%s", slices.Collect(h.follow(ended))), test.want)
	}
}
