package lint_test

import (
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestAWatcherSaysWhenItForgetsIDs(t *testing.T) {
	watcher := lint.NewWatcher(func(lint.Fault) {})
	ping := func(n int) {
		call := &tape.Call{From: tape.Server, ID: fmt.Append(nil, n), Method: mcp.Ping}
		line := &tape.Line{From: tape.Server, Msg: mcp.NewRequest(call.ID, mcp.Ping, nil)}
		watcher.Add(line, []tape.Part{{Line: line, Msg: line.Msg, Role: tape.Request, Call: call}})
	}
	for n := range lint.MaxWatchedIDs {
		ping(n)
	}
	testkit.Equal(t, watcher.HasForgottenIDs(), false)
	ping(-1)
	ping(-2)
	testkit.Equal(t, watcher.HasForgottenIDs(), true)
}
