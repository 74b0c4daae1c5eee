//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func peerFile(name string) string { return filepath.Join(repo, "e2e", "peers", name) }

func officialServer(name string, args ...string) []string {
	program := peerFile("node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")
	return append([]string{"node", program}, args...)
}

func tsClient(sdk, steps string) peer {
	return func(ws *workspace, target ...string) string {
		ws.Helper()
		return ws.run(0, append([]string{"node", peerFile("client.mjs"), sdk, steps}, target...)...)
	}
}

// mcptape returns the command line of a verb, with a server after the dashes.
func mcptape(line string, server []string, more ...string) []string {
	return slices.Concat([]string{"mcptape"}, strings.Fields(line), more, []string{"--"}, server)
}

// recordAndReplay returns what the client saw, which must be the same in replay.
func recordAndReplay(ws *workspace, client peer, server []string) string {
	ws.Helper()
	live := client(ws, mcptape("record -o tape.jsonl", server)...)
	ws.same("replay", client(ws, "mcptape", "replay", "--strict", "tape.jsonl"), live)
	ws.run(0, "mcptape", "lint", "tape.jsonl")
	return live
}

func TestFilesystem(t *testing.T) {
	ws := newWorkspace(t).with("NO_ROOTS=1")
	ws.write("docs/plan.txt", "ship on Monday")
	server := officialServer("filesystem", "docs")
	client := tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"list_directory","args":{"path":"."}},
		{"tool":"read_text_file","args":{"path":"plan.txt"}},
		{"tool":"read_text_file","args":{"path":"nothing.txt"}}]`)
	live := recordAndReplay(ws, client, server)
	ws.matches(live, "ship on Monday", "ENOENT")
	ws.matches(ws.run(0, mcptape("check tape.jsonl", server)...), `^5 passed, 0 failed$`)
	ws.write("docs/plan.txt", "ship on Friday")
	ws.matches(ws.run(1, mcptape("check tape.jsonl", server)...),
		`\.result\.content\[0\]\.text\n +- "ship on Monday"\n +\+ "ship on Friday"`, `^4 passed, 1 failed$`)
}

func TestEverythingConverses(t *testing.T) {
	ws := newWorkspace(t)
	server := officialServer("everything")
	client := tsClient("v1", `[
		{"wait":700},
		{"method":"listTools"},
		{"tool":"trigger-long-running-operation","args":{"duration":0.2,"steps":2}},
		{"tool":"trigger-sampling-request","args":{"prompt":"hi"}},
		{"tool":"trigger-elicitation-request","args":{}},
		{"tool":"get-roots-list","args":{}}]`)
	live := recordAndReplay(ws, client, server)
	ws.matches(live, `"events":\["elicitation/create","progress 1","progress 2","roots/list","sampling/createMessage"\]`)
	ws.matches(ws.run(0, mcptape("check tape.jsonl", server)...),
		`✓ ← sampling/createMessage`, `✓ ← elicitation/create`, `✓ ← roots/list`)
	ws.write("edited.jsonl", strings.ReplaceAll(ws.read("tape.jsonl"), "Steps: 2", "Steps: 3"))
	ws.matches(ws.run(1, mcptape("check edited.jsonl", server)...), `- .*Steps: 3.*\n +\+ .*Steps: 2`)
}

func TestEverythingRunsATask(t *testing.T) {
	ws := newWorkspace(t)
	server := officialServer("everything")
	client := tsClient("v1", `[
		{"wait":700},
		{"method":"listTools"},
		{"method":"task","tool":"simulate-research-query","args":{"topic":"tapes"}}]`)
	ws.matches(client(ws, mcptape("record -o tape.jsonl", server)...), "Research Report: tapes")
	ws.matches(ws.run(0, mcptape("check tape.jsonl", server)...), `✓ tasks/result`)
}

func TestV2ClientStartsItsServerTwice(t *testing.T) {
	ws := newWorkspace(t)
	server := []string{"node", peerFile("server.mjs")}
	client := tsClient("v2", `[
		{"method":"listTools"},
		{"tool":"greet","args":{"name":"you"}}]`)
	live := recordAndReplay(ws, client, server)
	if sessions := strings.Count(ws.read("tape.jsonl"), `"tape":1`); sessions != 2 {
		t.Errorf("%d sessions, want 2", sessions)
	}
	probe := regexp.MustCompile(`.*server/discover.*\n`)
	ws.write("no-probe.jsonl", probe.ReplaceAllString(ws.read("tape.jsonl"), ""))
	ws.same("without the probe", client(ws, "mcptape", "replay", "--strict", "no-probe.jsonl"), live)
	ws.matches(ws.run(0, mcptape("check tape.jsonl", server)...), `^2 passed, 0 failed$`)
	ws.matches(ws.with("GREETING=hi").run(1, mcptape("check tape.jsonl", server)...),
		`\.result\.structuredContent\.greeting\n +- "hello you"\n +\+ "hi you"`)

	client(ws, mcptape("record --name tickets", server)...)
	ws.matches(ws.run(0, "mcptape", "show", "tickets"), "tools/call greet")
}

func TestTypeScriptOverBothTransports(t *testing.T) {
	t.Run("v1", func(t *testing.T) {
		client := tsClient("v1", `[
			{"method":"listTools"},
			{"tool":"test_tool_with_progress","args":{}},
			{"tool":"test_sampling","args":{"prompt":"hi"}},
			{"tool":"test_elicitation","args":{"message":"who?"}}]`)
		fourPairings(newWorkspace(t).with(`ELICITED={"username":"tester"}`), client, false)
	})
	t.Run("v2", func(t *testing.T) {
		client := tsClient("v2", `[
			{"method":"listTools"},
			{"tool":"test_tool_with_progress","args":{}},
			{"tool":"test_x_mcp_header","args":{"region":"west"}},
			{"tool":"test_input_required_result_sampling","args":{}},
			{"tool":"test_input_required_result_elicitation","args":{}}]`)
		fourPairings(newWorkspace(t), client, true)
	})
}

func TestDiffNamesOnlyTheClock(t *testing.T) {
	ws := newWorkspace(t)
	client := tsClient("v1", `[
		{"wait":1000},
		{"method":"listTools"},
		{"tool":"get-sum","args":{"a":2,"b":3}},
		{"tool":"get-resource-reference","args":{}},
		{"tool":"trigger-sampling-request","args":{"prompt":"hi"}},
		{"tool":"get-tiny-image","args":{}}]`)
	for range 2 {
		client(ws, mcptape("record", officialServer("everything"))...)
	}
	report := ws.run(1, "mcptape", "diff", "--all", "server-everything~1", "server-everything")
	ws.matches(report, `get-resource-reference: different result\n  \.result\.content\[1\]\.resource\.text\n`+
		` +- .*created at \d.*\n +\+ .*created at \d.*\n\n1 difference\n\z`)
}
