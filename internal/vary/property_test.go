package vary_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/internal/vary"
)

// A builder makes the answer of a random server. Its layout depends on one seed, and its values on the run.
type builder struct {
	*server
	layout *rand.Rand
	// steady counts the steady values. The one whose number is the run's bug is changed.
	steady int
}

func (b *builder) word() string {
	b.steady++
	word := []string{"alpha", "0a1b2c3d", "2019-03-04T05:06:07Z", "4711", "45s"}[b.layout.IntN(5)]
	return unless(b.server, fmt.Sprint(b.steady), word, strings.NewReplacer("a", "e", "4", "5").Replace(word))
}

func (b *builder) part() string {
	switch b.layout.IntN(9) {
	case 0:
		return b.uuid()
	case 1:
		return b.token(hexDigits, 8)
	case 2:
		return "key_" + b.token(urlSafe, 22)
	case 3:
		return b.now.UTC().Add(time.Duration(b.layout.IntN(3)) * time.Hour).Format(time.RFC3339)
	case 4:
		return b.now.Format(time.RFC3339)
	}
	return b.word()
}

func (b *builder) value(depth int) any {
	kind := b.layout.IntN(4)
	if depth == 0 {
		kind = 0
	}
	var members []any
	var text strings.Builder
	for i := range 1 + b.layout.IntN(4) {
		if kind == 0 {
			text.WriteString(b.part() + []string{" and ", "\n", "; ", " | "}[b.layout.IntN(4)])
		} else {
			members = append(members, object{"name": fmt.Sprintf("item %c", 'a'+i), fmt.Sprintf("%c", 'p'+i%2): b.value(depth - 1)})
		}
	}
	switch kind {
	case 0:
		return text.String()
	case 1:
		return shuffled(b.server, members...)
	case 2:
		encoded, _ := json.MarshalIndent(members, "", " ")
		return string(encoded)
	}
	return members
}

func TestAFreshRunPassesAndEachSteadyValueIsHeld(t *testing.T) {
	for seed := range uint64(10 * *seeds) {
		steady := 0
		w := newWorld(t, seed, func(s *server) {
			b := &builder{server: s, layout: rand.New(rand.NewPCG(seed, 1))}
			s.answer("t", nil, b.value(2))
			s.answer("t", nil, b.value(2))
			steady = b.steady
		})
		learned := vary.Learn(w.evidence(16))
		rules := learned.Rules
		if len(learned.State) > 0 {
			t.Fatalf("seed %d: state at %v in %s under:\n%s", seed, learned.State[0].Keys, learned.State[0].Call.Result, describe(rules))
		}
		if report := w.check(rules, w.later("")); report != "" {
			t.Fatalf("seed %d: a false failure:\n%sunder:\n%s", seed, report, describe(rules))
		}
		for changed := 1; changed <= steady; changed++ {
			if w.check(rules, w.later(fmt.Sprint(changed))) == "" {
				t.Fatalf("seed %d: steady value %d of %s may change under:\n%s", seed, changed, w.recorded.calls[0].Result, describe(rules))
			}
		}
	}
}

// FuzzLearn learns from any three texts. The rules must parse, and keep every answer valid JSON.
func FuzzLearn(f *testing.F) {
	f.Add("id 0a1b2c3d, at 12:00:01", "id 99aa99aa, at 12:00:02", "id 1234abcd, at 12:00:03")
	f.Add("a\nb\n\nc\nd", "c\nd\n\na\nb", "b\na\n\nc\nd")
	f.Add(`{"x1y2":[1,2]}`, `{"q7r8":[2,1]}`, `{"m3n4":[1,2]}`)
	f.Add("1. a, b\n2. c", "1. c\n2. b, a", "\xed\xa0\xbd 5ms")
	f.Fuzz(func(t *testing.T, recorded, first, second string) {
		texts := []string{recorded, first, second}
		w := newWorld(t, 1, func(s *server) {
			s.say("")
			s.calls[0].Result = rawjson.Quote(texts[s.run%len(texts)])
		})
		var rules vary.Rules
		for _, rule := range vary.Learn(w.evidence(2)).Rules {
			var err error
			rules, err = rules.With(rule)
			testkit.Must(t, err)
		}
		for range texts {
			matcher := vary.NewMatcher(rules)
			testkit.Must(t, rawjson.Check(matcher.Match("tools/call t", w.recorded.calls[0], w.later("").calls[0]).Result))
		}
	})
}

// BenchmarkLearn shows that the work grows in step with the input: compare each pair of sizes.
func BenchmarkLearn(b *testing.B) {
	row := func(s *server, i int) string {
		return fmt.Sprintf("row%d %s %s", i, s.uuid(), s.now.UTC().Add(time.Duration(i)*time.Hour).Format(time.RFC3339))
	}
	rows := func(s *server, n int) (all []string) {
		for i := range n {
			all = append(all, row(s, i))
		}
		return all
	}
	for name, serve := range map[string]func(s *server, n int){
		"list":  func(s *server, n int) { s.answer("t", nil, shuffled(s, rows(s, n)...)) },
		"lines": func(s *server, n int) { s.say("%s", strings.Join(shuffled(s, rows(s, n)...), "\n")) },
		"line":  func(s *server, n int) { s.say("%s", strings.Join(shuffled(s, rows(s, n)...), ", ")) },
		"calls": func(s *server, n int) {
			for i := range n {
				s.say("%s", row(s, i))
			}
		},
	} {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				evidence := newWorld(b, 1, func(s *server) { serve(s, n) }).evidence(3)
				for b.Loop() {
					vary.Learn(evidence)
				}
			})
		}
	}
}
