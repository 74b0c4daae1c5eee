package tapetest_test

import (
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcptape/mcptape/tape/tapetest"
)

func ExampleStart() {
	_ = func(t *testing.T) {
		run := tapetest.Start(t, "testdata/notes.jsonl")
		client := mcp.NewClient(&mcp.Implementation{Name: "agent", Version: "1"}, nil)
		session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: run.Command("notes", "./notes")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer session.Close()

		_, _ = session.CallTool(t.Context(), &mcp.CallToolParams{Name: "add_note", Arguments: map[string]any{"title": "Ideas"}})

		if calls := run.Calls(); len(calls) != 1 || calls[0].Status != "ok" {
			t.Errorf("the agent made these calls: %v", calls)
		}
	}
}
