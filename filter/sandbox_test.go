package filter

import (
	"errors"
	"testing"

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
