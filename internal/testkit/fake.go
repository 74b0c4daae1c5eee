package testkit

import (
	"io"
	"net/http"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/transport"
)

// MainWithPeer runs a package's tests with Peer on the PATH, as the command "peer".
func MainWithPeer(m *testing.M) {
	testscript.Main(m, map[string]func(){"peer": Peer, "scripted": scripted})
}

// ServeResults serves a legacy server over HTTP until the test ends. It has tools, and
// answers each request after the handshake with what resultOf returns.
func ServeResults(t testing.TB, resultOf func(request mcp.Message) string) *transport.Remote {
	return Serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := mcp.Parse(body)
		if m.Kind != mcp.Request {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		result := `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}`
		if m.Method != mcp.Initialize {
			result = resultOf(m)
		}
		_, _ = w.Write(mcp.NewResult(m.ID, []byte(result)))
	})
}
