//go:build e2e && next

package e2e

import (
	"testing"
)

func TestNextConformance(t *testing.T) {
	d := newDesk(t)
	suite := func(url string) string {
		return conformance(d, "next/node_modules/@modelcontextprotocol/conformance/dist/index.js", url, "--requirements", "2026-07-28")
	}
	upstream, stopUpstream := d.goServer(true)
	direct := suite(upstream)
	stopUpstream()
	d.matches(direct, `^Total: 165 passed, 30 failed$`)

	upstream, stopUpstream = d.goServer(true)
	url, stop := d.listen("record", "-o", "tape.jsonl", "--url", upstream, "--listen", ":0")
	d.same("through record", suite(url), direct)
	stop()
	stopUpstream()

	url, stop = d.listen("replay", "tape.jsonl", "--listen", ":0")
	d.same("against replay", suite(url), direct)
	stop()
}
