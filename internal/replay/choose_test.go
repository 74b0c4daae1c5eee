package replay_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/replay"
	"github.com/mcptape/mcptape/internal/testkit"
)

// A modelCall is a recorded call, for choosing among equal ones the slow way.
type modelCall struct {
	session       int
	version, tool string
	isPlayed      bool
}

// chooseSlowly applies the rule of docs/replay.md to every call, and returns the index of the one that answers.
func chooseSlowly(calls []modelCall, scores map[int]int, version, tool string) int {
	counted := map[int]bool{}
	for _, call := range calls {
		if call.tool == tool && !counted[call.session] {
			counted[call.session] = true
			scores[call.session]++
		}
	}
	var best []int
	for i, call := range calls {
		rank := []int{scores[call.session], 0, 1, -i, i}
		if call.version == version {
			rank[1] = 1
		}
		if call.isPlayed {
			rank[2], rank[3] = 0, i
		}
		if call.tool == tool && slices.Compare(rank, best) > 0 {
			best = rank
		}
	}
	chosen := best[len(best)-1]
	calls[chosen].isPlayed = true
	return chosen
}

func TestChoosingAmongManySessionsIsLikeRankingThemAll(t *testing.T) {
	versions := []string{"2026-07-28", "2027-01-01"}
	sessionCounts := []int{2, 30, 90}
	call := func(version, name string) string {
		meta := strings.Replace(modernMeta, versions[0], version, 1)
		return request("tools/call", fmt.Sprintf(`{"name":%q,%s}`, name, meta))
	}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		sessions := sessionCounts[seed%3]
		var transcript strings.Builder
		var calls []modelCall
		for session := range sessions {
			transcript.WriteString(header)
			for range 1 + random.IntN(400/sessions) {
				// A few tools are in most sessions, and many in only a few.
				name := fmt.Sprint("t", random.IntN(1+random.IntN(3)*random.IntN(20)))
				version := versions[random.IntN(2)]
				transcript.WriteString(recorded(call(version, name), fmt.Sprint(len(calls))))
				calls = append(calls, modelCall{session: session, version: version, tool: name})
			}
		}
		c := connect(t, transcript.String(), replay.Options{Strict: true})
		scores := map[int]int{}
		for i := range 300 {
			asked := calls[random.IntN(len(calls))]
			want := fmt.Sprint(chooseSlowly(calls, scores, asked.version, asked.tool))
			if got := c.outline(call(asked.version, asked.tool)); got != want {
				t.Fatalf("seed %d, request %d: got the answer of call %s, want that of %s", seed, i, got, want)
			}
		}
	}
}

// numbered returns the transcript of calls 0 to count-1, each answered with its number, which replaces # in msg.
func numbered(count int, msg string) string {
	var transcript strings.Builder
	for n := range count {
		transcript.WriteString(recorded(strings.ReplaceAll(msg, "#", fmt.Sprint(n)), fmt.Sprint(n)))
	}
	return transcript.String()
}

func TestTheNearestCallMayBeAnywhereOnTheTape(t *testing.T) {
	c := connect(t, numbered(600, tool("read", `{"path":"/f#","trace":"a"}`)), replay.Options{})
	c.expect(step{tool("read", `{"path":"/f550","trace":"b"}`), `550`})
}

func TestManyEquallyNearCallsTakeTurns(t *testing.T) {
	c := connect(t, numbered(40, tool("find", `{"q":#}`)), replay.Options{})
	for n := range 100 {
		c.expect(step{tool("find", `{"q":"x"}`), fmt.Sprint(n % 40)})
	}
}

func TestTheNearestOfManyNames(t *testing.T) {
	c := connect(t, numbered(300, tool("get_#_rows", `{}`)), replay.Options{})
	for _, typed := range []string{"get_150_row", "set_150_rows", "get-150_rows"} {
		testkit.Matches(t, c.outline(tool(typed, `{}`)), `the nearest is tools/call get_150_rows,`)
	}
}

func TestTheReplyChoosesAmongManyRecordings(t *testing.T) {
	for name, rule := range map[string]string{"without rules": "", "under a rule": `{"ignore":"at"}` + "\n"} {
		t.Run(name, func(t *testing.T) {
			transcript := header + rule
			for n := range 40 {
				transcript += recorded(tool("go", `{}`), fmt.Sprint(n), asked(elicit, fmt.Sprintf(`"result":{"n":%d}`, n)))
			}
			c := connect(t, transcript, replay.Options{Strict: true})
			c.replies = []string{`"result":{"n":33.0}`}
			c.expect(step{tool("go", `{}`), elicit + ", 33"})
		})
	}
}

func TestANotificationIsAnsweredFromTheSessionThatFits(t *testing.T) {
	const changed = `{"method":"notifications/roots/list_changed"}`
	var transcript string
	for n := range 40 {
		transcript += header + recorded(tool("login", fmt.Sprintf(`{"user":%d}`, n)), `{}`) +
			"> " + changed + "\n" + notification(fmt.Sprint("for/", n), `{}`)
	}
	connect(t, transcript, replay.Options{Strict: true}).expect(
		step{changed, "notifications/for/0"},
		step{tool("login", `{"user":33}`), `{}`},
		step{changed, "notifications/for/33"},
	)
}
