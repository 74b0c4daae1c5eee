//go:build e2e

package e2e

// Playwright's server names its files after the time, and shows a page as YAML. The bugs are in that page.
// Chromium hangs under faketime, so it runs on the real clock, and the page is told the time.
var playwrightServer = realServer{
	name: "playwright",
	files: `
-- setup.sh --
echo "const now = $(date +%s)000;" > now.js
printf '#!/bin/sh\nunset LD_PRELOAD\nexec chromium "$@"\n' > browser
chmod +x browser
-- shop.html --
<!doctype html>
<title>Shop</title>
<button onclick="order()">Order</button>
<p id="out"></p>
<script src="now.js"></script>
<script>
function order() {
	const id = crypto.randomUUID();
	const due = new Date(now + 3 * 86400e3);
	out.textContent = "Order " + id + " arrives " + due.toUTCString();
	console.log("ordered", id);
}
</script>
`,
	command: []string{
		"node", "node_modules/@playwright/mcp/cli.js", "--headless", "--isolated", "--no-sandbox",
		"--allow-unrestricted-file-access", "--executable-path", "./browser",
	},
	env: []string{"NO_ROOTS=1"},
	client: tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"browser_navigate","args":{"url":"file://$PWD/shop.html"}},
		{"tool":"browser_click","args":{"target":"e2"}},
		{"tool":"browser_snapshot","args":{}},
		{"tool":"browser_console_messages","args":{"level":"info"}},
		{"tool":"browser_close","args":{}}]`),
	clockAt: "tools/call browser_navigate",
	bugs: []bug{{
		name: "a due date is a day later",
		file: "shop.html",
		from: "3 * 86400e3",
		to:   "4 * 86400e3",
		at:   "tools/call browser_snapshot",
	}, {
		name: "the log has another id than the page",
		file: "shop.html",
		from: `"ordered", id`,
		to:   `"ordered", crypto.randomUUID()`,
		at:   "tools/call browser_console_messages",
	}, {
		name: "a word between two learned values changes",
		file: "shop.html",
		from: " arrives ",
		to:   " expires ",
		at:   "tools/call browser_snapshot",
	}},
}
