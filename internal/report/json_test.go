package report_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestDocument(t *testing.T) {
	const noPeers = `"client":"","server":"","protocol_version":""`
	tests := []struct {
		name, transcript string
		labels, sessions string
	}{
		{name: "an empty tape", labels: "[]", sessions: "[]"},
		{
			name: "a session with its peers and exit code",
			transcript: `
				{"time":"2026-03-01T09:30:00Z","session":"s","tape":1,"name":"calc"}
				> {"id":0,"method":"initialize","params":{"clientInfo":{"name":"ide","version":"2"}}}
				< {"id":0,"result":{"protocolVersion":"2025-11-25","serverInfo":{"name":"calc","version":"1"}}}
				> {"id":1,"method":"ping"}
				{"exit":0}`,
			labels: "[{initialize} {ping}]",
			sessions: `[{"id":"s","name":"calc","time":"2026-03-01T09:30:00.000000Z",` +
				`"client":"ide 2","server":"calc 1","protocol_version":"2025-11-25","calls":2,"exit":0}]`,
		},
		{
			name:       "a session without a header that ends by a signal",
			transcript: `{"session":"s","signal":"SIGKILL"}`,
			labels:     "[]",
			sessions:   `[{"id":"s",` + noPeers + `,"calls":0,"signal":"SIGKILL"}]`,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out bytes.Buffer
			document := report.Document{Out: &out}
			eachEntry(t, test.transcript, document.Add)
			testkit.Must(t, document.Finish())
			var got struct {
				Calls    []struct{ Label string }
				Sessions json.RawMessage
			}
			testkit.Must(t, json.Unmarshal(out.Bytes(), &got))
			testkit.Equal(t, fmt.Sprint(got.Calls), test.labels)
			testkit.Equal(t, string(got.Sessions), test.sessions)
		})
	}
}
