package vary_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// A server is one run of a made-up server, with a clock and a source of chance of its own.
type server struct {
	*rand.Rand
	now time.Time
	run int
	// bug is the name of the fault that this run has, if any.
	bug   string
	calls []*tape.Call
}

type object = map[string]any

// answer adds a call of a tool to the session.
func (s *server) answer(tool string, arguments, result any) {
	params, _ := json.Marshal(object{"name": tool, "arguments": arguments})
	encoded, _ := json.Marshal(object{"out": result})
	s.calls = append(s.calls, &tape.Call{
		Session: &tape.Session{}, N: len(s.calls) + 1, ID: fmt.Append(nil, len(s.calls)+1), From: tape.Client,
		Method: "tools/call", Name: tool, Label: "tools/call " + tool, Status: tape.OK, Params: params, Result: encoded,
		Answer: tape.Part{Line: &tape.Line{Time: s.now.Add(50 * time.Millisecond)}},
	})
}

func (s *server) say(format string, args ...any) { s.answer("t", nil, fmt.Sprintf(format, args...)) }

// unless returns the right value, or the wrong one in a run with the given bug.
func unless[T any](s *server, bug string, right, wrong T) T {
	if s.bug == bug {
		return wrong
	}
	return right
}

const (
	hexDigits = "0123456789abcdef"
	urlSafe   = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"
)

func (s *server) token(alphabet string, length int) string {
	var out strings.Builder
	for range length {
		out.WriteByte(alphabet[s.IntN(len(alphabet))])
	}
	return out.String()
}

func (s *server) uuid() string {
	hex := func(length int) string { return s.token(hexDigits, length) }
	return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-a" + hex(3) + "-" + hex(12)
}

func shuffled[T any](s *server, items ...T) []T {
	s.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// A world records a server, learns from it, and checks it later.
type world struct {
	testing.TB
	serve    func(*server)
	chance   *rand.Rand
	runs     int
	recorded *server
	// gaps, if set, are the times before each run of the evidence.
	gaps []time.Duration
}

func newWorld(t testing.TB, seed uint64, serve func(*server)) *world {
	w := &world{TB: t, serve: serve, chance: rand.New(rand.NewPCG(seed, 13))}
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(w.chance.Int64N(int64(365 * 24 * time.Hour))))
	w.recorded = w.run(start, "")
	return w
}

func (w *world) run(now time.Time, bug string) *server {
	s := &server{Rand: w.chance, now: now, run: w.runs, bug: bug}
	w.runs++
	w.serve(s)
	return s
}

func (s *server) clock() vary.Clock {
	return vary.Clock{Started: s.now.Add(-100 * time.Millisecond), Zone: s.now.Location()}
}

func changedKeys(a, b *tape.Call) (places [][]string) {
	changes, _ := (&compare.Comparer{}).Answers(a, b)
	for _, change := range changes {
		var keys []string
		for _, step := range change.Path {
			if key, isKey := step.(string); isKey {
				keys = append(keys, key)
			}
		}
		places = append(places, keys)
	}
	return places
}

// evidence runs the server as --learn does: twice in other zones, and then in that of the recording.
func (w *world) evidence(runs int) vary.Session {
	session := vary.Session{Calls: w.recorded.calls, Clock: vary.Clock{Started: w.recorded.clock().Started}, Compare: changedKeys}
	now := w.recorded.now
	for i := range runs {
		gap := 1100*time.Millisecond + time.Duration(w.chance.Int64N(int64(time.Second)))
		if w.gaps != nil {
			gap = w.gaps[i]
		}
		now = now.Add(gap).UTC()
		if i < len(clock.Zones) {
			now = now.In(clock.Zones[i].Location)
		}
		s := w.run(now, "")
		run := vary.Run{Clock: s.clock(), Live: map[*tape.Call]*tape.Call{}}
		for k, live := range s.calls {
			run.Live[w.recorded.calls[k]] = live
		}
		session.Runs = append(session.Runs, run)
	}
	return session
}

// later runs the server on some day of the next year, in some zone.
func (w *world) later(bug string) *server {
	zone := time.FixedZone("", (w.chance.IntN(48)-22)*1800)
	return w.run(w.recorded.now.Add(time.Duration(w.chance.Int64N(int64(365*24*time.Hour)))).In(zone), bug)
}

// check returns what a check under some rules would report, in the requests too.
func (w *world) check(rules []tape.Rule, live *server) string {
	var settings compare.Settings
	for _, rule := range rules {
		testkit.Must(w, settings.AddRule(compare.Rule{Rule: rule}))
	}
	comparer, err := settings.For(&tape.Session{}, nil, "", "")
	testkit.Must(w, err)
	comparer.Varying.Clock = live.clock()
	var report strings.Builder
	for i, recorded := range w.recorded.calls {
		inRequest, err := comparer.Requests(recorded, live.calls[i])
		testkit.Must(w, err)
		inAnswer, err := comparer.Answers(recorded, live.calls[i])
		testkit.Must(w, err)
		comparer.Match(recorded, live.calls[i])
		for _, change := range append(inRequest, inAnswer...) {
			fmt.Fprintf(&report, "call %d %s: %q became %q %s\n", i+1, change.Path, change.Old, change.New, change.Why)
		}
	}
	return report.String()
}

func describe(rules []tape.Rule) string {
	var lines []string
	for _, rule := range rules {
		lines = append(lines, strings.TrimPrefix(vary.Describe(rule), "tools/call "))
	}
	return strings.Join(lines, "\n")
}

// A behaviour is a server, the rules that must be learned from it, and the bugs that they must not hide.
type behaviour struct {
	serve func(*server)
	rules []string
	bugs  []string
}

func testBehaviours(t *testing.T, runs int, behaviours map[string]behaviour) {
	for name, b := range behaviours {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(*seeds) {
				w := newWorld(t, seed, b.serve)
				learned := vary.Learn(w.evidence(runs))
				testkit.Matches(t, describe(learned.Rules), b.rules...)
				if len(learned.State) > 0 {
					t.Fatalf("seed %d: state at %v under:\n%s", seed, learned.State[0].Keys, describe(learned.Rules))
				}
				for range 10 {
					if report := w.check(learned.Rules, w.later("")); report != "" {
						t.Fatalf("seed %d: a false failure:\n%sunder:\n%s", seed, report, describe(learned.Rules))
					}
					for _, bug := range b.bugs {
						live := w.later(bug)
						if w.check(learned.Rules, live) == "" {
							t.Fatalf("seed %d: the bug %q passes at %v under:\n%s", seed, bug, live.now.UTC(), describe(learned.Rules))
						}
					}
				}
			}
		})
	}
}
