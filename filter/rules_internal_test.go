package filter

import (
	"testing"

	"github.com/mcptape/mcptape/tape"
)

func TestARuleIsCompiledOnceAndCopiesNoEarlierRule(t *testing.T) {
	rule := tape.Rule{Carry: ".result.id"}
	one, _ := Rules{}.With(rule)
	two, _ := one.With(rule)
	if two.carry.last != one.carry.last {
		t.Error("the rule was compiled again")
	}
	if two.carry.earlier != one.carry {
		t.Error("the earlier rule was copied")
	}
}
