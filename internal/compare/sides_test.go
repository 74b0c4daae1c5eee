package compare_test

import (
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestOnlyARecordedSideHasWildcards(t *testing.T) {
	for _, test := range []struct{ name, whole, hidden string }{
		{"a text", `{"v":"real"}`, `{"v":"[redacted:x]"}`},
		{"a number", `{"v":7}`, `{"v":"[redacted:x]"}`},
		{"an object", `{"v":{"a":1}}`, `{"v":"[redacted:x]"}`},
		{"a part of a text", `{"v":"key abc ok"}`, `{"v":"key [redacted:x] ok"}`},
		{"another placeholder's surroundings", `{"v":"key [redacted:k] ok"}`, `{"v":"[redacted:x]"}`},
		{"JSON text", `{"v":"{\"a\":1}"}`, `{"v":"{\"a\":\"[redacted:x]\"}"}`},
		{"a cut text", `{"v":"abcd"}`, `{"v":"ab…[2 more chars]"}`},
		{"a cut text with a secret", `{"v":"key abc ok😀"}`, `{"v":"key [redacted:x] o…[3 more chars]"}`},
	} {
		t.Run(test.name, func(t *testing.T) {
			whole, hidden := call("m", test.whole, test.whole), call("m", test.hidden, test.hidden)
			changes := func(c compare.Comparer, old, fresh *tape.Call) int {
				inAnswer, _ := c.Answers(old, fresh)
				inRequest, _ := c.Requests(old, fresh)
				return len(inAnswer) + len(inRequest)
			}
			testkit.Equal(t, changes(compare.Comparer{}, hidden, whole), 0)
			testkit.Equal(t, changes(compare.Comparer{}, whole, hidden), 2)
			testkit.Equal(t, changes(compare.Comparer{BothRecorded: true}, whole, hidden), 0)
		})
	}
}

func TestALiveIDDoesNotBecomeAWildcard(t *testing.T) {
	comparer := under(t, tape.Rule{Carry: ".result.id"})
	testkit.Must(t, comparer.Carry(call("m", "", `{"id":"old-id"}`), call("m", "", `{"id":"[redacted:x]"}`)))
	changes, err := comparer.Answers(call("m", "", `{"owner":"old-id"}`), call("m", "", `{"owner":"anyone"}`))
	testkit.Must(t, err)
	testkit.Equal(t, paths(changes), ".result.owner")
}
