package learn

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// Each case has a recorded result and two live ones, then one more that must pass and one that must not.
func TestRulesAreNarrow(t *testing.T) {
	for name, c := range map[string][5]string{
		"one of two like lines": {
			`{"t":"at 10:00:00\nat 09:00:00\nat 08:00:00"}`,
			`{"t":"at 10:00:00\nat 11:00:01\nat 08:00:00"}`,
			`{"t":"at 10:00:00\nat 11:00:02\nat 08:00:00"}`,
			`{"t":"at 10:00:00\nat 23:59:59\nat 08:00:00"}`,
			`{"t":"at 10:00:01\nat 09:00:00\nat 08:00:00"}`,
		},
		"a number in prose": {
			`{"t":"took 3 tries for 5 rows"}`,
			`{"t":"took 1 tries for 5 rows"}`,
			`{"t":"took 12 tries for 5 rows"}`,
			`{"t":"took 7 tries for 5 rows"}`,
			`{"t":"took 3 tries for 6 rows"}`,
		},
		"a field that goes": {`{"n":1}`, `{"n":2}`, `{"n":3}`, `{"n":4.5}`, `{}`},
		"one element":       {`{"l":[1,5]}`, `{"l":[2,5]}`, `{"l":[3,5]}`, `{"l":[4,5]}`, `{"l":[1,6]}`},
		"order and a value": {
			`{"l":[{"k":"a","at":1},{"k":"b","at":2}]}`,
			`{"l":[{"k":"b","at":3},{"k":"a","at":4}]}`,
			`{"l":[{"k":"a","at":5},{"k":"b","at":6}]}`,
			`{"l":[{"k":"b","at":7},{"k":"a","at":8}]}`,
			`{"l":[{"k":"a","at":1},{"k":"c","at":2}]}`,
		},
		"an id with dashes": {
			`{"t":"job x7-ab_9 done"}`,
			`{"t":"job k2-zz1 done"}`,
			`{"t":"job q9-0-pp done"}`,
			`{"t":"job m4m4 done"}`,
			`{"t":"job x7-ab_9 failed"}`,
		},
		"a shared part": {
			`{"t":"made blue-elk-99 ok"}`,
			`{"t":"made tan-owl-1 ok"}`,
			`{"t":"made tan-fox-2 ok"}`,
			`{"t":"made red-ant-3 ok"}`,
			`{"t":"lost blue-elk-99 ok"}`,
		},
		"a number that ends a steady name": {
			`{"t":"on node-a-1 now"}`,
			`{"t":"on node-a-2 now"}`,
			`{"t":"on node-a-3 now"}`,
			`{"t":"on node-a-4 now"}`,
			`{"t":"on node-b-1 now"}`,
		},
		"a temporary folder": {
			`{"t":"/tmp/tmpab12/o"}`,
			`{"t":"/tmp/tmpcd34/o"}`,
			`{"t":"/tmp/tmpef56/o"}`,
			`{"t":"/tmp/tmp_h_8/o"}`,
			`{"t":"/tmp/tmpab12/p"}`,
		},
		"words": {
			`{"t":"Tip: be kind. Total 5"}`,
			`{"t":"Tip: drink more water. Total 5"}`,
			`{"t":"Tip: rest. Total 5"}`,
			`{"t":"Tip: go out now. Total 5"}`,
			`{"t":"Tip: be kind. Total 6"}`,
		},
	} {
		var calls [5]*tape.Call
		for i, result := range c {
			calls[i] = &tape.Call{N: 1, Session: &tape.Session{}, From: tape.Client, Method: "m", Label: "m",
				Status: tape.OK, Result: []byte(result)}
		}
		samples := []Sample{{Recorded: calls[0], Live: [2]*tape.Call{calls[1], calls[2]}}}
		result, err := From(samples, filter.Rules{}, func(text string) string { return text })
		var comparer compare.Comparer
		for _, rule := range result.Rules {
			comparer.Rules, _ = comparer.Rules.With(rule)
		}
		for i, live := range calls {
			if changes, _ := comparer.Answers(calls[0], live); err != nil || (len(changes) > 0) != (i == 4) {
				t.Errorf("%s: %s gives %v under %v, %v", name, live.Result, changes, result.Rules, err)
			}
		}
	}
}

func TestARuleSparesOtherCallsOfItsTool(t *testing.T) {
	call := func(file, text string) *tape.Call {
		return &tape.Call{N: 1, Session: &tape.Session{}, From: tape.Client, Method: "tools/call",
			Label: "tools/call read", Status: tape.OK,
			Params: fmt.Appendf(nil, `{"arguments":{"path":%q}}`, file), Result: fmt.Appendf(nil, `{"text":%q}`, text)}
	}
	fixed := call("price", "100")
	samples := []Sample{
		{Recorded: call("uptime", "1"), Live: [2]*tape.Call{call("uptime", "2"), call("uptime", "3")}},
		{Recorded: fixed, Live: [2]*tape.Call{fixed, fixed}},
	}
	result, err := From(samples, filter.Rules{}, func(text string) string { return text })
	if err != nil || len(result.Rules) != 1 {
		t.Fatal(result, err)
	}
	var comparer compare.Comparer
	comparer.Rules, _ = comparer.Rules.With(result.Rules[0])
	varying, _ := comparer.Answers(call("uptime", "1"), call("uptime", "9"))
	if changed, _ := comparer.Answers(fixed, call("price", "200")); len(varying) != 0 || len(changed) != 1 {
		t.Errorf("%v and %v under %v", varying, changed, result.Rules)
	}
}

func TestAnIDThatHappensToBeAllDigitsIsStillAnID(t *testing.T) {
	opened := func(id string) *tape.Call {
		return &tape.Call{N: 1, Session: &tape.Session{}, From: tape.Client, Method: "open", Label: "open",
			Status: tape.OK, Result: fmt.Appendf(nil, `{"text":"order ord-%s ok"}`, id)}
	}
	rulesFor := func(t *testing.T, recorded, first, second string) string {
		get := &tape.Call{N: 2, Session: &tape.Session{}, From: tape.Client, Method: "get", Label: "get",
			Status: tape.OK, Params: fmt.Appendf(nil, `{"id":"ord-%s"}`, recorded), Result: []byte(`{}`)}
		samples := []Sample{
			{Recorded: opened(recorded), Live: [2]*tape.Call{opened(first), opened(second)}},
			{Recorded: get, Live: [2]*tape.Call{get, get}},
		}
		result, err := From(samples, filter.Rules{}, func(text string) string { return text })
		testkit.Must(t, err)
		return fmt.Sprint(result.Carries, result.Rules)
	}
	want := rulesFor(t, "0a1b2c3d", "1b2c3d4f", "2c3d4f5a")
	testkit.Matches(t, want, `capture`, `order <id>`)

	for _, test := range []struct{ name, recorded, first, second string }{
		{"on the tape", "11223344", "1b2c3d4f", "2c3d4f5a"},
		{"in the first run", "0a1b2c3d", "12345678", "2c3d4f5a"},
		{"in the second run", "0a1b2c3d", "1b2c3d4f", "87654321"},
		{"in both runs", "0a1b2c3d", "12345678", "87654321"},
		{"in both runs, with an exponent", "0a1b2c3d", "1234e567", "87654321"},
		{"on the tape and in the first run", "11223344", "12345678", "2c3d4f5a"},
		{"on the tape and in the second run", "11223344", "1b2c3d4f", "87654321"},
	} {
		t.Run(test.name, func(t *testing.T) {
			testkit.Equal(t, rulesFor(t, test.recorded, test.first, test.second), want)
		})
	}
}

func TestAChangeBesideAVaryingNumberIsNotLearned(t *testing.T) {
	call := func(text string) *tape.Call {
		return &tape.Call{N: 1, Session: &tape.Session{}, From: tape.Client, Method: "m", Label: "m",
			Status: tape.OK, Result: fmt.Appendf(nil, `{"text":%q}`, text)}
	}
	samples := []Sample{{Recorded: call("on east-1"), Live: [2]*tape.Call{call("on west-2"), call("on west-3")}}}
	result, err := From(samples, filter.Rules{}, func(text string) string { return text })
	testkit.Must(t, err)
	testkit.Equal(t, len(result.Rules), 1)

	var comparer compare.Comparer
	comparer.Rules, err = comparer.Rules.With(result.Rules[0])
	testkit.Must(t, err)
	changes, err := comparer.Answers(call("on east-1"), call("on west-4"))
	testkit.Must(t, err)
	testkit.Equal(t, len(changes), 1)
}
