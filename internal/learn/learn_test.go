package learn

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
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
