package mcp_test

import (
	"testing"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestPollIntervalOfEitherEra(t *testing.T) {
	testkit.Equal(t, mcp.PollInterval([]byte(`{"pollIntervalMs":250}`)), 250*time.Millisecond)
	testkit.Equal(t, mcp.PollInterval([]byte(`{"pollInterval":500}`)), 500*time.Millisecond)
}

func TestAPollThatIsBehindTheRepliesIsRepeated(t *testing.T) {
	var polls mcp.Polls[int]
	task, asks := []byte(`{"taskId":"t"}`), []byte(`{"status":"input_required","inputRequests":{"k":{}}}`)
	polls.Add(1, mcp.GetTask, task, asks)
	polls.Add(2, mcp.UpdateTask, []byte(`{"taskId":"t","inputResponses":{"k":{}}}`), nil)
	_, repeats := polls.Add(3, mcp.GetTask, task, asks)
	testkit.Equal(t, repeats, false)
	earlier, _ := polls.Add(4, mcp.GetTask, task, []byte(`{"status":"completed"}`))
	testkit.Equal(t, earlier, 3)
}
