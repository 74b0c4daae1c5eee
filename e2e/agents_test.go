//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

type agentServer struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

type agentStep struct {
	Server    string          `json:"server"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// agents make the calls of a plan, and swallow their errors.
var agents = map[string][]string{
	"TypeScript SDK 1": {"node", peerFile("agent.mjs"), "v1"},
	"TypeScript SDK 2": {"node", peerFile("agent.mjs"), "v2"},
	"Python SDK":       {toolFile("pytest/bin/python"), peerFile("agent.py")},
	"Go SDK":           {"goagent"},
	"LangChain":        {"node", peerFile("agents/langchain.mjs")},
}

var (
	readOrder   = agentStep{"files", "read_text_file", []byte(`{"path":"order.txt"}`)}
	remember    = agentStep{"memory", "create_entities", []byte(`{"entities":[{"name":"7","entityType":"order","observations":[]}]}`)}
	writeRefund = agentStep{"files", "write_file", []byte(`{"path":"refund.txt","content":"one lamp"}`)}
	recall      = agentStep{"memory", "read_graph", []byte(`{}`)}
	refundSteps = []agentStep{recall, readOrder, remember, writeRefund, recall}
)

// shopServers installs the official servers for files and memory in the workspace's folder "real", with their data.
func shopServers(ws *workspace) map[string]agentServer {
	ws.write("real/shop/order.txt", "one lamp")
	ws.write("real/files.sh", "exec "+strings.Join(officialServer("filesystem", "real/shop"), " "))
	ws.write("real/memory.sh", `MEMORY_FILE_PATH="$PWD/real/memory.json" exec `+strings.Join(officialServer("memory"), " "))
	servers := map[string]agentServer{}
	for _, name := range []string{"files", "memory"} {
		args := []string{"record", "--name", name, "--", "sh", "real/" + name + ".sh"}
		servers[name] = agentServer{Command: filepath.Join(bin, "mcptape"), Args: args}
	}
	return servers
}

func planOf(servers map[string]agentServer, steps ...agentStep) string {
	plan, _ := json.Marshal(map[string]any{"servers": servers, "steps": steps})
	return string(plan)
}

// testAgent returns the exit code, the agent's output and the report.
func testAgent(ws *workspace, agent []string, plan string, flags ...string) (code int, stdout, report string) {
	args := slices.Concat([]string{"mcptape", "test", "refund.jsonl"}, flags, []string{"--"}, agent, []string{plan})
	stdout, report, code = ws.try(args...)
	return code, stdout, report
}

func TestAgentsOffline(t *testing.T) {
	for name, agent := range agents {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ws := newWorkspace(t).with("LANGSMITH_TRACING=false")
			servers := shopServers(ws)
			code, live, report := testAgent(ws, agent, planOf(servers, refundSteps...))
			ws.matches(fmt.Sprint(code, "\n", live, report), `\A0$`, `one lamp`, `Successfully wrote`, `passed, recorded 5 calls$`)
			ws.same("the refund", ws.read("real/shop/refund.txt"), "one lamp")

			// The tape is also a test of a server.
			ws.run(0, "mcptape", "check", "--server", "memory", "--setup", "rm -f real/memory.json", "refund.jsonl",
				"--", "sh", "real/memory.sh")
			ws.must(os.RemoveAll(filepath.Join(ws.dir, "real")))

			code, replayed, report := testAgent(ws, agent, planOf(servers, refundSteps...), "--ordered")
			ws.matches(fmt.Sprint(code, "\n", report), `\A0$`, `passed, 5 of 5 recorded tool calls made$`)
			ws.same("what the agent saw", replayed, live)

			otherFile := agentStep{"files", "read_text_file", []byte(`{"path":"other.txt"}`)}
			for want, steps := range map[string][]agentStep{
				`^not made: call \d+, files: tools/call write_file`:  {recall, readOrder, remember, recall},
				`^repeated: files: tools/call write_file`:            {recall, readOrder, remember, writeRefund, writeRefund, recall},
				`^missed: files: .*other.txt.*\n.*nearest.*order`:    {recall, otherFile, remember, writeRefund, recall},
				`^too early: call \d+, files: tools/call write_file`: {recall, readOrder, writeRefund, remember, recall},
			} {
				code, _, report := testAgent(ws, agent, planOf(servers, steps...), "--ordered")
				ws.matches(fmt.Sprint(code, "\n", report), `\A1$`, want)
			}
		})
	}
}

func TestEightAgentTestsAtOnce(t *testing.T) {
	ws := newWorkspace(t)
	ws.write("tmp/.keep", "")
	ws = ws.with("TMPDIR=" + filepath.Join(ws.dir, "tmp"))
	servers := shopServers(ws)
	for _, verdict := range []string{"recorded 2 calls", "2 of 2 recorded tool calls made"} {
		var waits []func()
		for n := range 8 {
			file := fmt.Sprintf(`"path":"%d.txt"`, n)
			write := agentStep{"files", "write_file", fmt.Appendf(nil, `{%s,"content":"note %d"}`, file, n)}
			read := agentStep{"files", "read_text_file", fmt.Appendf(nil, `{%s}`, file)}
			cmd := ws.command("mcptape", "test", fmt.Sprint(n, ".jsonl"), "--", "goagent", planOf(servers, write, read))
			var output strings.Builder
			cmd.Stdout = &output
			cmd.Stderr = &output
			ws.must(cmd.Start())
			waits = append(waits, func() {
				ws.matches(fmt.Sprint(cmd.Wait(), "\n", &output), `\A<nil>$`, fmt.Sprintf("^note %d$", n), "passed, "+verdict)
			})
		}
		for _, wait := range waits {
			wait()
		}
		ws.must(os.RemoveAll(filepath.Join(ws.dir, "real")))
	}
	ws.same("what is left", ws.run(0, "ls", "tmp"), "")
}

func TestARemoteServerOffline(t *testing.T) {
	for _, modern := range []bool{false, true} {
		ws := newWorkspace(t)
		url, stop := ws.goServer(modern)
		args := []string{"record", "--name", "remote", "--url", url, "--header", "Authorization: Bearer $TOKEN"}
		withToken := map[string]agentServer{"remote": {"mcptape", args, map[string]string{"TOKEN": "a-made-up-token"}}}
		without := map[string]agentServer{"remote": {Command: "mcptape", Args: args}}
		text := agentStep{"remote", "test_simple_text", []byte(`{}`)}
		progress := agentStep{"remote", "test_tool_with_progress", []byte(`{}`)}
		agent := agents["TypeScript SDK 2"]

		code, _, report := testAgent(ws, agent, planOf(withToken, text))
		ws.matches(fmt.Sprint(code, "\n", report), `\A0$`, `recorded 1 call$`)
		code, live, report := testAgent(ws, agent, planOf(withToken, progress, text), "--record", "new")
		ws.matches(fmt.Sprint(code, "\n", report), `\A0$`, `added 1 call$`)
		stop()

		code, replayed, report := testAgent(ws, agent, planOf(without, progress, text), "--ordered")
		ws.matches(fmt.Sprint(code, "\n", report), `\A0$`, `2 of 2`)
		ws.same("what the agent saw", replayed, live)
		const fault = `status=429,times=1 if .name == "test_simple_text"`
		code, retried, _ := testAgent(ws, agent, planOf(without, progress, text, text), "--fault", fault)
		ws.matches(fmt.Sprint(code, "\n", retried), `\A0$`, `^swallowed: .*HTTP 429.*\n.*simple text`)
	}
}

func TestRunsOfSeveralServers(t *testing.T) {
	ws := newWorkspace(t)
	run := func(steps ...agentStep) {
		ws.must(os.RemoveAll(filepath.Join(ws.dir, "real")))
		ws.run(0, slices.Concat([]string{"mcptape", "run", "nightly", "--"}, agents["TypeScript SDK 2"],
			[]string{planOf(shopServers(ws), steps...)})...)
	}
	run(refundSteps...)
	run(refundSteps...)
	ws.matches(ws.run(0, "mcptape", "diff", "nightly~1", "nightly"), `^identical$`)
	stable := func(ref string) string { return ws.run(0, "mcptape", "export", "--stable", ref) }
	ws.same("the stable form", stable("nightly"), stable("nightly~1"))
	ws.matches(ws.run(0, "mcptape", "stats", "nightly", "--fail-if", ".errors > 0"), `^memory: tools/call read_graph +2 `)

	run(recall, readOrder, writeRefund, remember, recall)
	ws.matches(ws.run(1, "mcptape", "diff", "nightly~1", "nightly"),
		`memory: tools/call create_entities: different order`, `^1 difference$`)
}

func TestTheGuideForAgents(t *testing.T) {
	path := toolFile("pytest/bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	ws := newWorkspace(t).with("PATH=" + path)
	// With these, npx finds the server here.
	ws.write(".npmrc", "offline=true\nupdate-notifier=false\n")
	ws.write("package.json", "{}")
	ws.must(os.Symlink(peerFile("node_modules"), filepath.Join(ws.dir, "node_modules")))
	var output string
	checked := 0
	for _, step := range blocksOf(ws, "docs/agents.md") {
		switch step.language {
		case "python":
			ws.write("agent.py", step.text)
		case "sh":
			output = ws.run(0, "bash", "-euc", "exec 2>&1\n"+step.text)
		case "text":
			checked++
			for line := range strings.Lines(step.text) {
				if !strings.Contains(output, line) {
					t.Errorf("the guide shows %q, but the output is:\n%s", line, output)
				}
			}
		}
	}
	ws.same("the outputs that were checked", fmt.Sprint(checked), "4")
}
