package diff_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestSeveralServers(t *testing.T) {
	for _, test := range []struct{ name, a, b, want string }{
		{"they start in another order", "a:tools/list b:tools/list a:x b:y", "b:tools/list a:tools/list a:x b:y", ""},
		{"two calls change places", "a:x b:y", "b:y a:x", "1 different_order"},
		{"a call moves to the end", "a:x b:y c:z b:w", "b:y c:z b:w a:x", "1 different_order"},
		{"they overlapped in the first run", "a>x b>y a<x b<y", "b:y a:x", ""},
		{"they overlapped in the second", "a:x b:y", "b>y a>x a<x b<y", ""},
		{"a call goes to another server", "a:x a:y b:z", "a:x b:y b:z", "2 only_in_b, 2 only_in_a"},
		{"the first divergence is the earliest", "b:x a:y", "b:u a:v", "1 different_call, 2 different_call"},
		{"a server is new", "a:x a:y", "a:x b:z a:y", "2 only_in_b"},
		{"with no name in common, sessions pair in order", "a:x b:y", "c:x d:y", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			var found []string
			for _, d := range compareRuns(t, testkit.RunOf(test.a), testkit.RunOf(test.b), diff.Options{All: true}).Differences {
				found = append(found, fmt.Sprint(d.Call, " ", d.Kind))
			}
			testkit.Equal(t, strings.Join(found, ", "), test.want)
		})
	}
}

func TestRunsDifferExactlyIfTwoCallsChangedTheirOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// interleave mixes the halves of two calls to each of three servers.
	interleave := func() (words []string) {
		left := map[rune][]string{}
		turns := []rune("aaaabbbbcccc")
		random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		for _, server := range turns {
			if left[server] == nil {
				left[server] = []string{">x", "<x", ">y", "<y"}
			}
			words = append(words, string(server)+left[server][0])
			left[server] = left[server][1:]
		}
		return words
	}
	precedes := func(words []string, first, second string) bool {
		return slices.Index(words, first[:1]+"<"+first[1:]) < slices.Index(words, second[:1]+">"+second[1:])
	}
	calls := []string{"ax", "ay", "bx", "by", "cx", "cy"}
	for range 300 {
		a, b := interleave(), interleave()
		changed := false
		for _, first := range calls {
			for _, second := range calls {
				changed = changed || (precedes(a, first, second) && precedes(b, second, first))
			}
		}
		if compareRuns(t, testkit.RunOf(strings.Join(a, " ")), testkit.RunOf(strings.Join(b, " ")), diff.Options{}).Identical == changed {
			t.Fatalf("the order changed: %t\n%s\n%s", changed, a, b)
		}
	}
}
