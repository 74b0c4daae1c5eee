package check_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/check"
	"github.com/mcptape/mcptape/internal/client"
	"github.com/mcptape/mcptape/internal/testkit"
)

// renewals returns a session in which each call sends the lease that the one before it got.
func renewals(leases ...string) string {
	var transcript strings.Builder
	sent := ""
	for i, lease := range leases {
		transcript.WriteString(testkit.ToolCall(i+1, "renew", fmt.Sprintf(`{"lease":%q}`, sent), text(lease)))
		sent = lease
	}
	return transcript.String()
}

func lease(n int) string { return fmt.Sprintf("1111aaaa-2222-4333-a444-%012d", n) }

// learnAndCheck returns the report of learning, once a check of the learned tape has passed.
func learnAndCheck(t *testing.T, learnOn client.Target, transcript string) checked {
	t.Helper()
	learned := runCheck(t, learnOn, transcript, check.Job{Learn: true})
	testkit.Matches(t, learned.printed, ` 0 failed$`)
	testkit.Matches(t, runCheck(t, peer, learned.rewritten, check.Job{}).printed, ` 0 failed$`)
	return learned
}

func TestALongChainOfIDsTakesFewRuns(t *testing.T) {
	t.Parallel()
	var leases []string
	for i := range 60 {
		leases = append(leases, lease(i))
	}
	// The report counts only the runs since learning last started over, so the server notes each start.
	log := filepath.Join(t.TempDir(), "starts")
	counted := client.Target{Command: []string{"sh", "-c", `echo >> "$0"; exec peer`, log}}
	learned := learnAndCheck(t, counted, renewals(leases...))
	testkit.Matches(t, learned.printed, `^learned: tools/call renew \.result\.content\[\]\.text: id uuid4$`, `^60 passed`)
	starts, err := os.ReadFile(log)
	testkit.Must(t, err)
	if runs := len(starts); runs > 24 {
		t.Errorf("%d runs, want at most 24", runs)
	}
}

func TestAHashOfTheSecondIsLearnedFromAFastServer(t *testing.T) {
	t.Parallel()
	recorded := testkit.ToolCall(1, "commit", `{}`, text("committed "+strings.Repeat("1a", 32)))
	learned := learnAndCheck(t, peer, recorded)
	testkit.Matches(t, learned.printed, `^learned: tools/call commit .*: id \[0-9a-f\]\{64\}$`)
}

func TestARedactedTokenIsCarried(t *testing.T) {
	t.Parallel()
	learned := learnAndCheck(t, peer, renewals("[redacted:lease]", lease(1)))
	testkit.Matches(t, learned.printed, `^learned: tools/call renew .*: secret$`)
}

func TestLearningReplacesTheRulesOfTheFirstReleaseAndKeepsTheUsers(t *testing.T) {
	t.Parallel()
	const released = `{"carry":"select(.name == \"renew\") | .result.content[0].text",` +
		`"reason":"renew: a later request sends it back"}`
	const own = `{"ignore":"elapsed","reason":"ours"}`
	learned := learnAndCheck(t, peer, released+"\n"+own+renewals(lease(1), lease(2)))
	testkit.Matches(t, learned.rewritten, `"ignore":"elapsed"`, `"vary":"id uuid4"`)
	testkit.Equal(t, strings.Contains(learned.rewritten, `"carry"`), false)
}

func TestAnUpdateThatTheNextRunContradictsFails(t *testing.T) {
	t.Parallel()
	updated := runCheck(t, peer, testkit.ToolCall(1, "shuffle", `{}`, text("none")), check.Job{Update: true})
	testkit.Matches(t, updated.printed, `this differs again in a second run; --learn`, ` 1 failed`)
}
