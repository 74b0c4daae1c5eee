package mcp

import (
	"strings"
	"testing"
)

func TestServerName(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@latest /tmp": "server-filesystem",
		"node /srv/weather/dist/index.js":                            "weather",
		"uv --directory /srv run orders.py":                          "orders",
		"docker run -i --rm -e TOKEN ghcr.io/acme/tickets:1":         "tickets",
		`C:\tools\notes.exe --stdio`:                                 "notes",
	} {
		if got := ServerName(strings.Fields(line)); got != want {
			t.Errorf("%s is named %q, want %q", line, got, want)
		}
	}
}
