package redact_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/redact"
)

func TestCredentials(t *testing.T) {
	for _, tt := range []struct {
		header, value string
		want          map[string]string
	}{
		{"Authorization", "Bearer abc", map[string]string{"authorization": "abc"}},
		{"X-Team-Key", "abc", map[string]string{"x-team-key": "abc"}},
		{"X-Csrftoken", "abc", map[string]string{"x-csrftoken": "abc"}},
		{"Mcp-Session-Id", "abc", map[string]string{"mcp-session-id": "abc"}},
		{"Cookie", "lang=en; sid=abcdefghijkl", map[string]string{"cookie-sid": "abcdefghijkl"}},
		{"Set-Cookie", "sid=abcdefghijkl; Path=/", map[string]string{"cookie-sid": "abcdefghijkl"}},
		{"Content-Type", "application/json", nil},
	} {
		got := redact.Credentials(http.Header{tt.header: {tt.value}})
		if !maps.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", tt.header, got, tt.want)
		}
	}
}

func TestRememberSkipsShortValues(t *testing.T) {
	redactor := redact.New(redact.Options{})
	redactor.Remember(nil, "long", "sesame")
	redactor.Remember(nil, "short", "open")
	testkit.Equal(t, redactor.Text(nil, "open sesame"), "open [redacted:long]")
}
