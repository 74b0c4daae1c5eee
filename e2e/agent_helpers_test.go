//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// holdsAgentToItsTape runs a suite with one test, whose agent follows $PLAN and
// which expects the tools in $CALLS. The test fails on its own if $BREAK is set.
func holdsAgentToItsTape(ws *workspace, tape string, runner ...string) {
	servers := shopServers(ws)
	suite := func(calls string, steps []agentStep, more ...string) string {
		stdout, stderr, code := ws.with("PLAN="+planOf(servers, steps...), "CALLS="+calls).with(more...).try(runner...)
		return fmt.Sprint(code, "\n", stdout, stderr)
	}
	const both = "files read_text_file, memory read_graph"
	steps := []agentStep{readOrder, recall}

	ws.matches(suite(both, steps, "CI=true"), `\A1$`, `has not been recorded`)
	ws.matches(suite(both, steps, "BREAK=1"), `\A1$`, `the tape is not written`)
	ws.run(1, "test", "-e", tape)
	ws.matches(suite(both, steps), `\A0$`)
	ws.matches(ws.read(tape), `one lamp`)

	ws.must(os.RemoveAll(filepath.Join(ws.dir, "real")))
	ws.matches(suite(both, steps, "CI=true"), `\A0$`)
	ws.matches(suite("files read_text_file", steps[:1]), `\A1$`, `not made: call \d+, memory: tools/call read_graph`)
}

func TestThePytestFixture(t *testing.T) {
	t.Parallel()
	ws := newWorkspace(t)
	ws.run(0, "cp", filepath.Join(repo, "examples", "pytest", "conftest.py"), peerFile("agent.py"), ".")
	ws.write("test_shop.py", `
import asyncio, json, os
import pytest
from agent import follow

@pytest.mark.mcptape("--ordered")
def test_refund(mcptape):
    asyncio.run(follow(json.loads(os.environ["PLAN"])))
    assert ", ".join(f"{call['server']} {call['name']}" for call in mcptape.calls()) == os.environ["CALLS"]
    assert "BREAK" not in os.environ
`)
	holdsAgentToItsTape(ws, "tapes/test_shop/test_refund.jsonl", toolFile("pytest/bin/pytest"), "-q", "--strict-markers")
}

func TestTheNodeHelper(t *testing.T) {
	t.Parallel()
	dist := t.TempDir()
	builder := &workspace{t, repo, os.Environ()}
	builder.run(0, "go", "run", "./packaging", "-version", "1.2.3", "-o", dist, "-platforms", runtime.GOOS+"/"+runtime.GOARCH)
	packages, _ := filepath.Glob(filepath.Join(dist, "npm", "*.tgz"))
	install := func(t *testing.T) *workspace {
		ws := newWorkspace(t).with("npm_config_offline=true", "npm_config_update_notifier=false", "NO_COLOR=1")
		ws.write("package.json", `{"type":"module"}`)
		ws.run(0, append([]string{"npm", "install", "--no-audit", "--no-fund"}, packages...)...)
		ws.must(os.Symlink(peerFile("agents/node_modules/vitest"), filepath.Join(ws.dir, "node_modules", "vitest")))
		return ws
	}
	const suite = `
import assert from "node:assert";
import { test } from %q;
import { useTape } from "mcptape/test";
import { follow } from %q;

test("refund", { timeout: 60000 }, async (t) => {
  const tape = await useTape(t, "refund.jsonl", { ordered: true });
  const { steps } = JSON.parse(process.env.PLAN);
  const serverOf = (name) => [name, tape.server(name, { command: "sh", args: ["real/" + name + ".sh"] })];
  await follow("v1", { steps, servers: Object.fromEntries(["files", "memory"].map(serverOf)) });
  assert.equal((await tape.calls()).map((call) => call.server + " " + call.name).join(", "), process.env.CALLS);
  assert(!process.env.BREAK);
});
`
	for module, runner := range map[string][]string{
		"node:test": {"node", "--test", "shop.test.js"},
		"vitest":    {"node", "node_modules/vitest/vitest.mjs", "run"},
	} {
		t.Run(module, func(t *testing.T) {
			ws := install(t)
			ws.write("shop.test.js", fmt.Sprintf(suite, module, peerFile("agent.mjs")))
			holdsAgentToItsTape(ws, "refund.jsonl", runner...)
		})
	}

	t.Run("types", func(t *testing.T) {
		ws := install(t)
		ws.write("shop.ts", `
import { test } from "node:test";
import { test as vitest } from "vitest";
import { useTape } from "mcptape/test";

test("a", async (t) => void (await (await useTape(t, "a.jsonl")).calls())[0].server.length);
vitest("b", async (t) => void (await useTape(t, "b.jsonl", { record: "sometimes" })));
`)
		tools := filepath.Join(repo, "internal", "viewer", "node_modules")
		found := ws.run(2, filepath.Join(tools, ".bin", "tsc"), "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext",
			"--typeRoots", filepath.Join(tools, "@types"), "--types", "node", "shop.ts")
		ws.matches(found, `\Ashop.ts\(7,\d+\): error .*"sometimes".*\n\z`)
	})
}
