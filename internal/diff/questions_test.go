package diff_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestTheKeysOfInputRequestsAreNoDifference(t *testing.T) {
	run := func(questions, replies string) *diff.Run {
		read, err := diff.Read(testkit.Open(t, fmt.Sprintf(`
			> {"id":1,"method":"tools/call","params":{"name":"t"}}
			< {"id":1,"result":{"resultType":"input_required","inputRequests":%s}}
			> {"id":2,"method":"tools/call","params":{"name":"t","inputResponses":%s}}
			< {"id":2,"result":{}}`, questions, replies)))
		testkit.Must(t, err)
		return read
	}
	tests := []struct {
		name, questions, replies string
		differences              int
	}{
		{"fresh keys", `{"x":"Town?","y":"Name?"}`, `{"x":"Bath","y":"Ada"}`, 0},
		{"another question", `{"x":"Town?","y":"Age?"}`, `{"x":"Bath","y":"Ada"}`, 1},
		{"swapped replies", `{"x":"Town?","y":"Name?"}`, `{"x":"Ada","y":"Bath"}`, 1},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			old := run(`{"a":"Name?","b":"Town?"}`, `{"a":"Ada","b":"Bath"}`)
			report, err := diff.Compare(old, run(test.questions, test.replies), diff.Options{All: true})
			testkit.Must(t, err)
			testkit.Equal(t, report.Count, test.differences)
		})
	}
}
