package viewer

import (
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestAGistMarksInvalidBytesButNotItsOwnCut(t *testing.T) {
	testkit.Equal(t, cutGist("cr\xe8me"), "cr\ufffdme")
	start := strings.Repeat("x", maxGist-1)
	testkit.Equal(t, cutGist(start+"日本語"), start)
}
