//go:build e2e && next

package e2e

import (
	"testing"
)

func TestNextConformance(t *testing.T) {
	ws := newWorkspace(t)
	suite := func(url string) string {
		const program = "next/node_modules/@modelcontextprotocol/conformance/dist/index.js"
		return conformance(ws, program, url, "--requirements", "2026-07-28")
	}
	upstream, stopUpstream := ws.goServer(true)
	direct := suite(upstream)
	stopUpstream()
	ws.matches(direct, `^Total: 165 passed, 30 failed$`)

	upstream, stopUpstream = ws.goServer(true)
	url, stop := ws.listen("record", "-o", "tape.jsonl", "--url", upstream, "--listen", ":0")
	ws.same("through record", suite(url), direct)
	stop()
	stopUpstream()

	url, stop = ws.listen("replay", "tape.jsonl", "--listen", ":0")
	ws.same("against replay", suite(url), direct)
	stop()
}
