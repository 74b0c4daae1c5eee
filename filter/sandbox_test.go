package filter

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/itchyny/gojq"
)

func TestALimitStopsOnlyTheRunThatPassedIt(t *testing.T) {
	query, _ := gojq.Parse(`if . then last(repeat(1)) else "fine" end`)
	program, err := compileProgram(query)
	if err != nil {
		t.Fatal(err)
	}
	for _, endless := range []bool{false, true, false} {
		outputs, err := program.run(endless, 0)
		if errors.Is(err, ErrLimit) != endless || (!endless && outputs[0] != "fine") {
			t.Fatalf("endless %v: got %v, %v", endless, outputs, err)
		}
	}
}

// The runtime ends the process if a channel of one bubble is used in another.
func TestAnExpressionRunsInOneSynctestBubbleAfterAnother(t *testing.T) {
	expr, err := Compile(`. == 1`)
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		runtime.GC() // twice empties the pool of watchers, so that the first bubble makes its own
	}
	for range 5 {
		synctest.Test(t, func(t *testing.T) {
			if matches, err := expr.MatchJSON([]byte(`1`)); !matches || err != nil {
				t.Errorf("got %v, %v", matches, err)
			}
			time.Sleep(2 * watchEvery) // a bubble drops the timers that it leaves behind
		})
	}
}

func TestAnExpressionsOwnFunctionHidesTheBuiltInOnlyInItsScope(t *testing.T) {
	tests := []struct{ source, want string }{
		{`def pick(f): f; pick(1 + 1)`, "[2] <nil>"},
		{`def add(f): [f] | length; def g: add(1, 2, 3); g`, "[3] <nil>"},
		{`(def pick(f): 1; null) | pick(.a[1e8])`, ErrLimit.Error()},
		{`def g: pick(.a[1e8]); def pick(f): 1; g`, ErrLimit.Error()},
		{`def pick(f): "x" * 1e12; pick(.)`, ErrLimit.Error()},
	}
	for _, test := range tests {
		query, err := gojq.Parse(test.source)
		if err != nil {
			t.Fatal(err)
		}
		program, err := compileProgram(query)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(program.run(nil, 0)); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", test.source, got, test.want)
		}
	}
}
