//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func conformance(d *desk, suite, url string, args ...string) string {
	d.Helper()
	stdout, stderr, _ := d.try(append([]string{"node", peerFile(suite), "server", "--url", url}, args...)...)
	_, summary, found := strings.Cut(stdout, "=== SUMMARY ===")
	if !found {
		d.Fatalf("no summary:\n%s\n%s", stdout, stderr)
	}
	return summary
}

func TestConformance(t *testing.T) {
	const suite, perfect = "node_modules/@modelcontextprotocol/conformance/dist/index.js", `^Total: 40 passed, 0 failed$`
	d := newDesk(t)
	for run := range 10 {
		upstream, stopUpstream := d.goServer(false)
		url, stop := d.listen("record", "-o", fmt.Sprint(run, ".jsonl"), "--url", upstream, "--listen", ":0")
		d.matches(conformance(d, suite, url), perfect)
		stop()
		stopUpstream()
	}
	url, stop := d.listen("replay", "9.jsonl", "--listen", ":0")
	d.matches(conformance(d, suite, url), perfect)
	stop()
}
