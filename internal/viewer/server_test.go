package viewer

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

func TestGuards(t *testing.T) {
	s := serveTapes(t, notes)
	origin := fmt.Sprintf("http://127.0.0.1:%d", s.port)
	const (
		noToken = `^403 mcptape: this address lacks the token`
		foreign = `^403 mcptape: the request comes from a foreign Origin`
	)
	for _, test := range []struct {
		name, url string
		headers   []string
		want      string
	}{
		{"the token", s.url + "api/rows", nil, `^200 `},
		{"the page's own origin", s.url + "api/rows", []string{"Origin: " + origin}, `^200 `},
		{"no token", origin + "/", nil, noToken},
		{"no token for the API", origin + "/api/rows", nil, noToken},
		{"a wrong token", origin + "/" + strings.Repeat("A", 26) + "/api/rows", nil, noToken},
		{"a longer token", strings.TrimSuffix(s.url, "/") + "A/api/rows", nil, noToken},
		{"another site", s.url + "api/rows", []string{"Origin: https://example.com"}, foreign},
		{"another local port", s.url + "api/rows", []string{"Origin: http://127.0.0.1:1"}, foreign},
		{"another site asking for proof", origin + "/proof", []string{"Origin: http://localhost:1"}, foreign},
		{"another host", s.url, []string{"Host: example.com"}, `^403 mcptape: the Host header names another`},
	} {
		t.Run(test.name, func(t *testing.T) {
			response := testkit.Fetch(t, http.MethodGet, test.url, "", test.headers...)
			testkit.Matches(t, testkit.StatusAndBody(t, response), test.want)
		})
	}
}

func TestRoutes(t *testing.T) {
	s := serveTapes(t, notes)
	for _, test := range []struct {
		method, path string
		status       int
		contentType  string
	}{
		{"GET", "", 200, "text/html"},
		{"GET", "main.js", 200, "text/javascript"},
		{"GET", "style.css", 200, "text/css"},
		{"GET", "api/rows", 200, "application/json"},
		{"GET", "api/tape", 200, "application/jsonl"},
		{"GET", "nothing", 404, "text/plain"},
		{"POST", "api/rows", 405, "text/plain"},
	} {
		t.Run(test.method+" "+test.path, func(t *testing.T) {
			response := testkit.Fetch(t, test.method, s.url+test.path, "")
			testkit.Equal(t, response.StatusCode, test.status)
			testkit.Matches(t, response.Header.Get("Content-Type"), "^"+test.contentType+"(;|$)")
			testkit.Matches(t, response.Header.Get("Content-Security-Policy"), `^default-src 'none'`, `script-src 'self'`)
			testkit.Equal(t, response.Header.Get("Referrer-Policy"), "no-referrer")
			testkit.Equal(t, response.Header.Get("X-Content-Type-Options"), "nosniff")
		})
	}
}

func TestAMissingSlashIsRedirected(t *testing.T) {
	s := serveTapes(t, notes)
	location, err := testkit.Fetch(t, http.MethodGet, strings.TrimSuffix(s.url, "/"), "").Location()
	testkit.Must(t, err)
	testkit.Equal(t, location.String(), s.url)
}

func TestTokenFile(t *testing.T) {
	first := strings.Repeat("A", 26)
	for _, test := range []struct{ name, content, want string }{
		{"empty", "", `^[A-Z2-7]{26}$`},
		{"torn", "ABC", `^[A-Z2-7]{26}$`},
		{"two tokens", first + "\n" + strings.Repeat("B", 26) + "\n", "^" + first + "$"},
		{"unfit for a URL", strings.Repeat("?", 26), `viewer-token holds no token; remove it$`},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "viewer-token"), []byte(test.content), 0o600))
			got, err := tokenOf(tape.Dir(dir))
			if err != nil {
				got = err.Error()
			}
			testkit.Matches(t, got, test.want)
		})
	}
}

// serveMock serves handler on loopback, and returns the port.
func serveMock(t *testing.T, handler http.HandlerFunc) int {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port
}

func TestIsServedAt(t *testing.T) {
	in := testkit.Input(t, "")
	v, err := New(in, nil)
	testkit.Must(t, err)
	same := serve(t, in, nil).port
	var seen testkit.Buffer
	other := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		_ = r.Write(&seen)
		_, _ = io.WriteString(w, "hello")
	})
	redirecting := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, localURL(same, r.URL.RequestURI()), http.StatusFound)
	})
	for _, test := range []struct {
		name string
		port int
		want bool
	}{
		{"a viewer of the directory", same, true},
		{"a viewer of some files", serve(t, in, writeTapes(t, notes)).port, false},
		{"a viewer of another directory", serve(t, testkit.Input(t, ""), nil).port, false},
		{"another program", other, false},
		{"a redirect to the viewer", redirecting, false},
	} {
		t.Run(test.name, func(t *testing.T) { testkit.Equal(t, v.IsServedAt(test.port), test.want) })
	}
	testkit.Matches(t, seen.String(), `^GET /proof`)
	testkit.Lacks(t, seen.String(), v.token)
}
