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
	return append([]string{"node", peerFile("node_modules/@modelcontextprotocol/server-" + name + "/dist/index.js")}, args...)
}

func tsClient(sdk, steps string) peer {
	return func(d *desk, target ...string) string {
		d.Helper()
		return d.run(0, append([]string{"node", peerFile("client.mjs"), sdk, steps}, target...)...)
	}
}

// mcptape returns the command line of a verb, with a server after the dashes.
func mcptape(line string, server []string, more ...string) []string {
	return slices.Concat([]string{"mcptape"}, strings.Fields(line), more, []string{"--"}, server)
}

// recordAndReplay returns what the client saw, which must be the same in replay.
func recordAndReplay(d *desk, client peer, server []string) string {
	d.Helper()
	live := client(d, mcptape("record -o tape.jsonl", server)...)
	d.same("replay", client(d, "mcptape", "replay", "--strict", "tape.jsonl"), live)
	d.run(0, "mcptape", "lint", "tape.jsonl")
	return live
}

func TestFilesystem(t *testing.T) {
	d := newDesk(t).with("NO_ROOTS=1")
	d.write("docs/plan.txt", "ship on Monday")
	server := officialServer("filesystem", "docs")
	live := recordAndReplay(d, tsClient("v1", `[{"method":"listTools"}, {"tool":"list_directory","args":{"path":"."}},
		{"tool":"read_text_file","args":{"path":"plan.txt"}}, {"tool":"read_text_file","args":{"path":"nothing.txt"}}]`), server)
	d.matches(live, "ship on Monday", "ENOENT")
	d.matches(d.run(0, mcptape("check tape.jsonl", server)...), `^5 passed, 0 failed$`)
	d.write("docs/plan.txt", "ship on Friday")
	d.matches(d.run(1, mcptape("check tape.jsonl", server)...), `\.result\.content\[0\]\.text\n +- "ship on Monday"\n +\+ "ship on Friday"`, `^4 passed, 1 failed$`)
}

func TestEverythingConverses(t *testing.T) {
	d := newDesk(t)
	server := officialServer("everything")
	live := recordAndReplay(d, tsClient("v1", `[{"wait":700}, {"method":"listTools"}, {"tool":"trigger-long-running-operation","args":{"duration":0.2,"steps":2}},
		{"tool":"trigger-sampling-request","args":{"prompt":"hi"}}, {"tool":"trigger-elicitation-request","args":{}}, {"tool":"get-roots-list","args":{}}]`), server)
	d.matches(live, `"events":\["elicitation/create","progress 1","progress 2","roots/list","sampling/createMessage"\]`)
	d.matches(d.run(0, mcptape("check tape.jsonl", server)...), `✓ ← sampling/createMessage`, `✓ ← elicitation/create`, `✓ ← roots/list`)
	d.write("edited.jsonl", strings.ReplaceAll(d.read("tape.jsonl"), "Steps: 2", "Steps: 3"))
	d.matches(d.run(1, mcptape("check edited.jsonl", server)...), `- .*Steps: 3.*\n +\+ .*Steps: 2`)
}

func TestV2ClientStartsItsServerTwice(t *testing.T) {
	d := newDesk(t)
	server, client := []string{"node", peerFile("server.mjs")}, tsClient("v2", `[{"method":"listTools"}, {"tool":"greet","args":{"name":"you"}}]`)
	live := recordAndReplay(d, client, server)
	if sessions := strings.Count(d.read("tape.jsonl"), `"tape":1`); sessions != 2 {
		t.Errorf("%d sessions, want 2", sessions)
	}
	d.write("no-probe.jsonl", regexp.MustCompile(`.*server/discover.*\n`).ReplaceAllString(d.read("tape.jsonl"), ""))
	d.same("without the probe", client(d, "mcptape", "replay", "--strict", "no-probe.jsonl"), live)
	d.matches(d.run(0, mcptape("check tape.jsonl", server)...), `^2 passed, 0 failed$`)
	d.matches(d.with("GREETING=hi").run(1, mcptape("check tape.jsonl", server)...), `\.result\.structuredContent\.greeting\n +- "hello you"\n +\+ "hi you"`)

	client(d, mcptape("record --name tickets", server)...)
	d.matches(d.run(0, "mcptape", "show", "tickets"), "tools/call greet")
}

func TestTypeScriptOverBothTransports(t *testing.T) {
	t.Run("v1", func(t *testing.T) {
		fourPairings(newDesk(t).with(`ELICITED={"username":"tester"}`), tsClient("v1", `[{"method":"listTools"}, {"tool":"test_tool_with_progress","args":{}},
			{"tool":"test_sampling","args":{"prompt":"hi"}}, {"tool":"test_elicitation","args":{"message":"who?"}}]`), false)
	})
	t.Run("v2", func(t *testing.T) {
		fourPairings(newDesk(t), tsClient("v2", `[{"method":"listTools"}, {"tool":"test_tool_with_progress","args":{}}, {"tool":"test_x_mcp_header","args":{"region":"west"}},
			{"tool":"test_input_required_result_sampling","args":{}}, {"tool":"test_input_required_result_elicitation","args":{}}]`), true)
	})
}

func TestDiffNamesOnlyTheClock(t *testing.T) {
	d := newDesk(t)
	client := tsClient("v1", `[{"wait":1000}, {"method":"listTools"}, {"tool":"get-sum","args":{"a":2,"b":3}}, {"tool":"get-resource-reference","args":{}},
		{"tool":"trigger-sampling-request","args":{"prompt":"hi"}}, {"tool":"get-tiny-image","args":{}}]`)
	for range 2 {
		client(d, mcptape("record", officialServer("everything"))...)
	}
	report := d.run(1, "mcptape", "diff", "--all", "server-everything~1", "server-everything")
	d.matches(report, `get-resource-reference: different result\n  \.result\.content\[1\]\.resource\.text\n +- .*created at \d.*\n +\+ .*created at \d.*\n\n1 difference\n\z`)
}
