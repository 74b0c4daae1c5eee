package main

import (
	"runtime/debug"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
)

func TestTheUsersGOGCWins(t *testing.T) {
	const users = 25
	defer debug.SetGCPercent(debug.SetGCPercent(users))
	for variable, want := range map[string]int{"25": users, "": 60} {
		t.Setenv("GOGC", variable)
		paceGC(0, 60)
		testkit.Equal(t, debug.SetGCPercent(users), want)
	}
}
