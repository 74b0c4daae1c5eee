//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func conformance(ws *workspace, suite, url string, args ...string) string {
	ws.Helper()
	stdout, stderr, _ := ws.try(append([]string{"node", peerFile(suite), "server", "--url", url}, args...)...)
	_, summary, found := strings.Cut(stdout, "=== SUMMARY ===")
	if !found {
		ws.Fatalf("no summary:\n%s\n%s", stdout, stderr)
	}
	return summary
}

func TestConformance(t *testing.T) {
	const suite = "node_modules/@modelcontextprotocol/conformance/dist/index.js"
	const perfect = `^Total: 40 passed, 0 failed$`
	ws := newWorkspace(t)
	for run := range 10 {
		upstream, stopUpstream := ws.goServer(false)
		url, stop := ws.listen("record", "-o", fmt.Sprint(run, ".jsonl"), "--url", upstream, "--listen", ":0")
		ws.matches(conformance(ws, suite, url), perfect)
		stop()
		stopUpstream()
	}
	url, stop := ws.listen("replay", "9.jsonl", "--listen", ":0")
	ws.matches(conformance(ws, suite, url), perfect)
	stop()
}
