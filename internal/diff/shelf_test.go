package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func threeCalls(second string) string {
	call := testkit.ToolCall
	return call(1, "a", `{}`, `{}`) + call(2, "b", `{}`, second) + call(3, "c", `{}`, `{}`)
}

// skimmed reads a run without shelving any call. Reading it again gives the transcript later.
func skimmed(t *testing.T, transcript, later string) *Run {
	t.Helper()
	run, err := read(testkit.Open(t, transcript), 0)
	testkit.Must(t, err)
	run.shelf.file = strings.NewReader(testkit.Tape(later))
	return run
}

func TestOnlyTheCallsThatDifferAreFoundAgain(t *testing.T) {
	a, err := Skim(testkit.Open(t, threeCalls(`{"x":1}`)))
	testkit.Must(t, err)
	b := skimmed(t, threeCalls(`{"x":2}`), threeCalls(`{"x":2}`))
	report, err := Compare(a, b, Options{})
	testkit.Must(t, err)
	testkit.Matches(t, string(report.FirstDivergence.B), `"n":2,.*"result":{"x":2}`)
	for _, it := range b.client.slice(0, 3) {
		testkit.Equal(t, it.shelved, it.n == 2)
	}
}

func TestATapeThatChangesBetweenReadingsIsAnError(t *testing.T) {
	a, err := Read(testkit.Open(t, threeCalls(`{"x":1}`)))
	testkit.Must(t, err)
	_, err = Compare(a, skimmed(t, threeCalls(`{"x":2}`), threeCalls(`{"x":1}`)), Options{})
	testkit.Equal(t, fmt.Sprint(err), "stdin was changed while it was in use")
}
