package filter_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func rulesOf(t *testing.T, list ...tape.Rule) filter.Rules {
	t.Helper()
	var rules filter.Rules
	for _, rule := range list {
		var err error
		rules, err = rules.With(rule)
		testkit.Must(t, err)
	}
	return rules
}

func TestIgnoresKey(t *testing.T) {
	for _, tt := range []struct {
		ignore string
		path   []any
		want   bool
	}{
		{"id", []any{"result", "user", "id"}, true},
		{"id", []any{"result", "id", "kind"}, false},
		{"time, id", []any{"result", "id"}, true},
		{"user.id", []any{"result", "user", "id"}, true},
		{"user.id", []any{"result", "user", "team", "id"}, false},
		{"result.user.id", []any{"user", "id"}, false},
		{"items.id", []any{"items", 3, "id"}, true},
		{"items.*.id", []any{"items", 3, "id"}, true},
		{"items[3].id", []any{"items", 3, "id"}, true},
		{"items[2].id", []any{"items", 3, "id"}, false},
		{"items", []any{"items", 3}, false},
		{"items.*", []any{"items", 3}, true},
		{"items.3", []any{"items", 3}, true},
		{"id", nil, false},
	} {
		if got := rulesOf(t, tape.Rule{Ignore: tt.ignore}).IgnoresKey(tt.path); got != tt.want {
			t.Errorf("%q ignores %v: got %v", tt.ignore, tt.path, got)
		}
	}
}

func TestRulesAreValues(t *testing.T) {
	var none filter.Rules
	base := none.WithKey("a").WithKey("b").WithKey("c")
	left := base.WithKey("left.key")
	right := base.WithKey("right")
	testkit.Equal(t, none.IsZero(), true)
	testkit.Equal(t, base.IsZero(), false)
	testkit.Equal(t, left.IgnoresKey([]any{"left.key"}), true)
	testkit.Equal(t, left.IgnoresKey([]any{"right"}), false)
	testkit.Equal(t, right.IgnoresKey([]any{"right"}), true)
}

func TestView(t *testing.T) {
	for _, tt := range []struct {
		rule                   tape.Rule
		wantItems, wantIgnored string
	}{
		{tape.Rule{Normalize: `.result.items |= sort`}, `[1 2]`, `[]`},
		{tape.Rule{Normalize: `select(.name == "other") | .result.items = []`}, `[2 1]`, `[]`},
		{tape.Rule{Normalize: `.name |= sort`}, `[2 1]`, `[]`}, // a call of another shape is left alone
		{tape.Rule{Ignore: `.result.big`}, `[2 1]`, `[[result big]]`},
		{tape.Rule{Ignore: `.. | select(. == 5)`}, `[2 1]`, `[[result text ids 1]]`},
		{
			tape.Rule{Ignore: `.result.items[] | select(. == 1)`, Normalize: `.result.items |= sort`},
			`[1 2]`, `[[result items 0]]`,
		},
	} {
		t.Run(tt.rule.Ignore+tt.rule.Normalize, func(t *testing.T) {
			value, ignored, err := rulesOf(t, tt.rule).View(search(t))
			testkit.Must(t, err)
			result := value["result"].(map[string]any)
			testkit.Equal(t, fmt.Sprint(result["items"]), tt.wantItems)
			testkit.Equal(t, fmt.Sprint(result["text"]), `{"ids":[4,5]}`)
			testkit.Equal(t, fmt.Sprint(ignored), tt.wantIgnored)
		})
	}
}

func TestCarried(t *testing.T) {
	rules := rulesOf(t, tape.Rule{Carry: `.result.text.ids[]`}, tape.Rule{Carry: `.name.first`})
	carried, err := rules.Carried(search(t))
	testkit.Must(t, err)
	testkit.Equal(t, fmt.Sprint(carried), `[[4 5] []]`)
	testkit.Equal(t, rules.Carries(), true)
	testkit.Equal(t, rulesOf(t, tape.Rule{Ignore: "id"}).Carries(), false)
}

func TestRuleErrors(t *testing.T) {
	const huge = `select("x" * 1e10)`
	for _, tt := range []struct {
		rule tape.Rule
		want string
	}{
		{tape.Rule{Ignore: `.[`}, "^bad expression"},
		{tape.Rule{Normalize: `.[`}, "^bad expression"},
		{tape.Rule{Carry: `.[`}, "^bad expression"},
		{tape.Rule{Normalize: `.result.items | sort`}, "must give the whole call"},
		{tape.Rule{Ignore: huge}, "was stopped"},
		{tape.Rule{Normalize: huge}, "was stopped"},
		{tape.Rule{Carry: huge}, "was stopped"},
	} {
		rules, err := filter.Rules{}.With(tt.rule)
		if err == nil {
			_, _, err = rules.View(search(t))
		}
		if err == nil {
			_, err = rules.Carried(search(t))
		}
		testkit.Matches(t, fmt.Sprint(err), tt.want)
	}
}

func TestARuleThatDoesNotCompileAddsNothing(t *testing.T) {
	rules, err := filter.Rules{}.With(tape.Rule{Ignore: "id", Normalize: `.[`})
	testkit.Matches(t, fmt.Sprint(err), "^bad expression")
	testkit.Equal(t, rules.IsZero(), true)
}

func TestNormalizeRulesRunInOrder(t *testing.T) {
	rules := rulesOf(t, tape.Rule{Normalize: `.result.items += [3]`}, tape.Rule{Normalize: `.result.items |= reverse`})
	value, _, err := rules.View(search(t))
	testkit.Must(t, err)
	testkit.Equal(t, fmt.Sprint(value["result"].(map[string]any)["items"]), `[3 1 2]`)
}
