package compare_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/testkit"
)

// cycle returns 0, 1, 2 and so on, starting again after each period.
func cycle(length, period int) []int {
	items := make([]int, length)
	for i := range items {
		items[i] = i % period
	}
	return items
}

// mostMatches is the textbook length of a longest common subsequence.
func mostMatches(a, b []int) int {
	above, row := make([]int, len(b)+1), make([]int, len(b)+1)
	for _, item := range a {
		for j, other := range b {
			row[j+1] = max(row[j], above[j+1])
			if item == other {
				row[j+1] = above[j] + 1
			}
		}
		above, row = row, above
	}
	return above[len(b)]
}

func TestALongAlignmentIsTheBestOrSaysThatItIsRough(t *testing.T) {
	distinct, thrice, repeated := cycle(4400, 4400), cycle(3000, 1000), cycle(4400, 7)
	shuffled := slices.Clone(thrice)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(shuffled), func(i, j int) {
		shuffled[i], shuffled[j] = shuffled[j], shuffled[i]
	})
	for _, test := range []struct {
		name    string
		a, b    []int
		isRough bool
	}{
		{"a long block moved", distinct, slices.Concat(distinct[2100:], distinct[:2100]), false},
		{"few repeats, shuffled", thrice, shuffled, false},
		{"many repeats, some left out", repeated, slices.Concat(repeated[:100], repeated[103:]), false},
		{"one item past many repeats", slices.Concat([]int{9}, repeated), slices.Concat(repeated, []int{9}), true},
	} {
		t.Run(test.name, func(t *testing.T) {
			pairs, isRough := compare.Align(test.a, test.b)
			testkit.Equal(t, len(test.a)+len(test.b)-len(pairs), mostMatches(test.a, test.b))
			testkit.Equal(t, isRough, test.isRough)
		})
	}
}

func TestARoughDiffOfLinesSaysSo(t *testing.T) {
	repeated := strings.Repeat("a\nb\n", 1100)
	detail := compare.Detail{Old: rawjson.Quote("moved\n" + repeated), New: rawjson.Quote(repeated + "moved\n")}
	testkit.Matches(t, strings.Join(detail.Lines(), "\n"), "aligned in pieces")
}
