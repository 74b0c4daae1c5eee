package compare_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// A requestMaker makes up params from so few parts that many are alike.
type requestMaker struct {
	*rand.Rand
	leaves []string
	keys   []string
}

var (
	plainLeaves = []string{`1`, `1.0`, `2`, `"1"`, `"a"`, `"ab"`, `"a-b-c"`, `"abc"`, `""`, `null`, `true`, `"[1, 2]"`}
	hiddenOnes  = []string{
		`"[redacted:x]"`, `"[redacted:y#2]"`, `"a[redacted:x]"`, `"[redacted:x]-b-[redacted:y]"`, `"a…[2 more chars]"`,
		`"[\"[redacted:x]\", 2]"`,
	}
)

func (m requestMaker) pick(choices []string) string { return choices[m.IntN(len(choices))] }

func (m requestMaker) value(depth int) string {
	switch kind := m.IntN(8); {
	case depth == 0 || kind > 3:
		return m.pick(m.leaves)
	case kind == 0:
		return m.object(depth - 1)
	case kind == 1:
		return fmt.Sprintf("%q", m.object(0))
	}
	elements := make([]string, m.IntN(4))
	for i := range elements {
		elements[i] = m.value(depth - 1)
	}
	return "[" + strings.Join(elements, ",") + "]"
}

func (m requestMaker) object(depth int) string {
	members := make([]string, m.IntN(4))
	for i := range members {
		members[i] = fmt.Sprintf("%q:%s", m.pick(m.keys), m.value(depth))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (m requestMaker) params(depth int) string {
	state := m.pick([]string{"", "", "", "", `"cursor":"a",`, `"cursor":"b",`, `"task":{"a":1},`, `"elicitationId":1,`})
	if depth == 0 {
		const flat = `{%s"a":%s,"b":%s,"c":%s,"at":%s}`
		return fmt.Sprintf(flat, state, m.value(0), m.value(0), m.value(0), m.value(0))
	}
	return fmt.Sprintf(`{%s"arguments":%s}`, state, m.object(depth))
}

// A nearestSearch finds all the requests at the least distance.
type nearestSearch struct {
	distanceTo func(number int32) compare.Distance
	least      compare.Distance
	nearest    map[int32]bool
}

func (s *nearestSearch) Wants(d compare.Distance) bool {
	return s.nearest == nil || d.Compare(s.least) <= 0
}

func (s *nearestSearch) Consider(numbers []int32, _ compare.Distance) {
	for _, number := range numbers {
		d := s.distanceTo(number)
		if s.nearest == nil || d.Compare(s.least) < 0 {
			s.least = d
			s.nearest = map[int32]bool{}
		}
		if d == s.least {
			s.nearest[number] = true
		}
	}
}

// indexOf returns an index of some params, and the first call with each number.
func indexOf(t *testing.T, c *compare.Comparer, count int, params func() string) (*compare.Index, []*tape.Call) {
	index := &compare.Index{}
	var recorded []*tape.Call
	for range count {
		request := call("m", params(), "")
		outline, err := c.Outline(request)
		testkit.Must(t, err)
		if index.Add(outline) == len(recorded) {
			recorded = append(recorded, request)
		}
	}
	return index, recorded
}

func TestTheIndexFindsWhatAFullComparisonFinds(t *testing.T) {
	rules := []string{"", "at", ".params.arguments.at", `.params.arguments.a[]? | select(. == 1)`, `.. | .b? | strings`}
	for seed := range uint64(30) {
		c := under(t, tape.Rule{Ignore: rules[seed%5]})
		depth := int(seed % 3)
		live := requestMaker{rand.New(rand.NewPCG(seed, 0)), plainLeaves, []string{"a", "b", "at"}}
		if seed%4 == 0 {
			live.keys = strings.Fields("a a a b at c d e f g h i j k l m")
		}
		maker := live
		maker.leaves = slices.Concat(hiddenOnes[:seed%7], plainLeaves)
		index, recorded := indexOf(t, c, 60, func() string { return maker.params(depth) })

		for range 5 {
			request := call("m", live.params(depth), "")
			distances := make([]compare.Distance, len(recorded))
			distanceTo := func(number int32) compare.Distance { return distances[number] }
			full := &nearestSearch{distanceTo: distanceTo}
			for number, old := range recorded {
				changes, err := c.Requests(old, request)
				testkit.Must(t, err)
				distances[number] = compare.DistanceOf(append(changes, compare.OpaqueChanges(old, request)...))
				full.Consider([]int32{int32(number)}, compare.Distance{})
			}

			indexed := &nearestSearch{distanceTo: distanceTo}
			outline, err := c.Outline(request)
			testkit.Must(t, err)
			index.Search(outline, indexed)
			for number := range full.nearest {
				if !indexed.nearest[number] {
					t.Errorf("seed %d: for %s the index missed %s", seed, request.Params, recorded[number].Params)
				}
			}
		}
	}
}

func TestTheIndexOffersFewRequests(t *testing.T) {
	tests := []struct{ name, recorded, live string }{
		{"one value differs", `{"n":#,"trace":"a"}`, `{"n":700,"trace":"b"}`},
		{"keys are data", `{"file#":1,"trace":"a"}`, `{"file700":1,"trace":"b"}`},
		{"a longer list", `{"paths":["a","file#"]}`, `{"paths":["new","a","file700"]}`},
		{"a placeholder", `{"key":"[redacted:key#2]","n":#}`, `{"key":"secret","n":700}`},
		{"text after a placeholder", `{"uri":"db://[redacted:user]/#"}`, `{"uri":"db://ann/700"}`},
		{"text between placeholders", `{"uri":"[redacted:a]/#/[redacted:b]"}`, `{"uri":"ann/700/bob"}`},
		{"a cut text", `{"text":"a…[# more chars]"}`, `{"text":"` + strings.Repeat("a", 701) + `"}`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := &compare.Comparer{}
			n := -1
			index, recorded := indexOf(t, c, 1000, func() string {
				n++
				at := strings.LastIndex(test.recorded, "#")
				return fmt.Sprint(test.recorded[:at], n, test.recorded[at+1:])
			})
			request := call("m", test.live, "")
			var offered []int32
			search := &nearestSearch{distanceTo: func(number int32) compare.Distance {
				offered = append(offered, number)
				changes, _ := c.Requests(recorded[number], request)
				return compare.DistanceOf(changes)
			}}
			outline, err := c.Outline(request)
			testkit.Must(t, err)
			index.Search(outline, search)
			testkit.Equal(t, fmt.Sprint(slices.Compact(offered)), "[700]")
		})
	}
}
