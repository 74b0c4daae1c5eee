package viewer

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/transport"
)

const (
	// With basePolicy the page can run only its own files, and build no markup from strings.
	basePolicy = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; " +
		"require-trusted-types-for 'script'; "
	servedPolicy = basePolicy + "script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'"
)

// Listen binds the viewer's port, on loopback.
func Listen(port int) (*transport.Listener, error) { return transport.Listen(strconv.Itoa(port), nil) }

// URL returns the page's address. The token is in the path, since a cookie would go to every other local port too.
func (v *Viewer) URL(port int) string { return localURL(port, "/"+v.token+"/") }

// Serve answers until ctx ends.
func (v *Viewer) Serve(ctx context.Context, listener *transport.Listener) error {
	return listener.Serve(ctx, v.guard(v.routes()))
}

func (v *Viewer) routes() http.Handler {
	files, _ := fs.Sub(web, "web")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/rows", jsonHandler(v.rows))
	mux.Handle("GET /api/detail", jsonHandler(v.detail))
	mux.Handle("GET /api/comparison", jsonHandler(v.comparison))
	mux.HandleFunc("GET /api/tape", v.download)
	return mux
}

// guard passes a request to next only if it is from the page's own origin and its path starts with the token.
func (v *Viewer) guard(next http.Handler) http.HandlerFunc {
	next = http.StripPrefix("/"+v.token, next)
	return func(w http.ResponseWriter, r *http.Request) {
		setSecurityHeaders(w.Header())
		origin := r.Header.Get("Origin")
		token, _, hasPath := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "mcptape: the request comes from a foreign Origin", http.StatusForbidden)
		case r.URL.Path == "/proof":
			_, _ = io.WriteString(w, v.proof(r.URL.Query().Get("of")))
		case !isSecret(token, v.token):
			const message = "mcptape: this address lacks the token; mcptape view prints the whole one"
			http.Error(w, message, http.StatusForbidden)
		case !hasPath:
			http.Redirect(w, r, "/"+v.token+"/", http.StatusFound)
		default:
			if path.Ext(r.URL.Path) == ".js" {
				// Windows takes types from a registry that may be wrong.
				w.Header().Set("Content-Type", "text/javascript")
			}
			next.ServeHTTP(w, r)
		}
	}
}

func setSecurityHeaders(header http.Header) {
	header.Set("Content-Security-Policy", servedPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}
