package viewer

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

//go:embed web/*.html web/*.css web/*.js
var web embed.FS

const (
	tokenFile = "viewer-token"
	maxWindow = 1000
	// The page can run only its own files, and build no markup from strings.
	policy = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
)

// A Viewer serves the page and what it asks for.
type Viewer struct {
	*library
	token string
}

// New returns a viewer of sources, or if there are none, of the tape directory.
func New(in *input.Input, sources []input.Source) (*Viewer, error) {
	v := &Viewer{library: newLibrary(in, sources)}
	v.in.Follow = true
	dir, err := in.Dir()
	if err == nil {
		v.token, err = tokenOf(dir)
	}
	if sources == nil {
		v.dir = dir
		return v, err
	}
	for _, f := range v.feeds {
		if f.stream == nil {
			if err := checkIsTape(in, f.source); err != nil {
				return nil, err
			}
		}
	}
	v.token = cmp.Or(v.token, rand.Text()) // a file can be viewed without a home
	v.locked(func() { v.scope("") })
	return v, nil
}

func checkIsTape(in *input.Input, source input.Source) error {
	err := in.Read([]input.Source{source}, input.Handler{Line: func(line *tape.Line, _ []tape.Part) error {
		if line.Session != nil {
			return io.EOF
		}
		return nil
	}})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// tokenOf returns the directory's token, which the first of several recorders to get there makes.
func tokenOf(dir tape.Dir) (string, error) {
	const length = 26
	path := filepath.Join(string(dir), tokenFile)
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return "", err
	}
	content, _ := os.ReadFile(path)
	if len(content) < length {
		file, _, err := fsutil.Append(path, 0o600)
		if err != nil {
			return "", err
		}
		_, err = file.WriteString(rand.Text() + "\n")
		if err = cmp.Or(err, file.Close()); err != nil {
			return "", err
		}
		content, _ = os.ReadFile(path)
	}
	for token := range strings.FieldsSeq(string(content)) {
		if len(token) >= length && url.PathEscape(token) == token {
			return token, nil
		}
	}
	return "", fmt.Errorf("%s holds no token; remove it", path)
}

// Listen binds the viewer's port, on loopback.
func Listen(port int) (*transport.Listener, error) { return transport.Listen(strconv.Itoa(port), nil) }

// URL returns the page's address. The token is in the path, since a cookie would go to every other local port too.
func (v *Viewer) URL(port int) string { return fmt.Sprintf("http://127.0.0.1:%d/%s/", port, v.token) }

func (v *Viewer) proof(challenge string) string {
	mac := hmac.New(sha256.New, []byte(v.token))
	_, _ = fmt.Fprint(mac, v.dir != "", challenge)
	return hex.EncodeToString(mac.Sum(nil))
}

// IsServedAt reports whether another process serves the same directory at port. Whoever that is, it does not learn the token.
func (v *Viewer) IsServedAt(port int) bool {
	challenge := rand.Text()
	client := http.Client{Timeout: time.Second, Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/proof?of=%s", port, challenge))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(io.LimitReader(response.Body, 100))
	return string(answer) == v.proof(challenge)
}

// Serve answers until ctx ends.
func (v *Viewer) Serve(ctx context.Context, listener *transport.Listener) error {
	files, _ := fs.Sub(web, "web")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/rows", answering(v.rows))
	mux.Handle("GET /api/detail", answering(v.detail))
	mux.Handle("GET /api/comparison", answering(func(q url.Values) (any, error) { return v.compare(q.Get("a"), q.Get("b")) }))
	mux.HandleFunc("GET /api/tape", v.download)
	return listener.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		maps.Copy(w.Header(), http.Header{
			"Content-Security-Policy":      {policy + "script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'"},
			"X-Content-Type-Options":       {"nosniff"},
			"Referrer-Policy":              {"no-referrer"},
			"Cross-Origin-Resource-Policy": {"same-origin"},
			"Cache-Control":                {"no-store"},
		})
		token, _, hasPath := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "mcptape: the request comes from a foreign Origin", http.StatusForbidden)
		case r.URL.Path == "/proof":
			_, _ = io.WriteString(w, v.proof(r.URL.Query().Get("of")))
		case subtle.ConstantTimeCompare([]byte(token), []byte(v.token)) != 1:
			http.Error(w, "mcptape: this address lacks the token; mcptape view prints the whole one", http.StatusForbidden)
		case !hasPath:
			http.Redirect(w, r, "/"+v.token+"/", http.StatusFound)
		default:
			if path.Ext(r.URL.Path) == ".js" {
				w.Header().Set("Content-Type", "text/javascript") // Windows takes types from a registry that may be wrong
			}
			http.StripPrefix("/"+v.token, mux).ServeHTTP(w, r)
		}
	}))
}

// answering encodes an answer outside the lock, so that a stalled browser holds up nothing.
func answering(answer func(url.Values) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch value, err := answer(r.URL.Query()); {
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case value == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			w.Header().Set("Content-Type", transport.JSON)
			_ = json.NewEncoder(w).Encode(value) // a browser that has gone needs no answer
		}
	}
}

func queryOf(q url.Values) query {
	return query{q.Get("tape"), q.Get("method"), q.Get("tool"), q.Get("status"), q.Get("text"), q.Get("jq")}
}

type pageJSON struct {
	Version int        `json:"version"`
	Count   int        `json:"count"`
	Offset  int        `json:"offset"`
	Rows    []rowJSON  `json:"rows"`
	Summary summary    `json:"summary"`
	Tapes   []tapeJSON `json:"tapes"`
	// Found is where the row that was asked for stands, or -1.
	Found int    `json:"found"`
	Dir   string `json:"dir"`
}

// rows returns a window of the table, or nil if nothing has changed since the version that the page has.
func (v *Viewer) rows(q url.Values) (any, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.scan()
	selected, err := v.viewOf(queryOf(q))
	if err != nil || q.Get("since") == strconv.Itoa(selected.version) {
		return nil, err
	}
	page := pageJSON{Version: selected.version, Count: len(selected.rows), Rows: []rowJSON{}, Summary: selected.summary, Tapes: v.tapes(), Found: -1, Dir: string(v.dir)}
	offset, _ := strconv.Atoi(q.Get("offset"))
	limit, _ := strconv.Atoi(q.Get("limit"))
	limit = min(max(limit, 1), maxWindow)
	if key := q.Get("find"); key != "" {
		if page.Found = slices.IndexFunc(selected.rows, func(r *row) bool { return r.key() == key }); page.Found >= 0 {
			offset = page.Found - limit/2
		}
	}
	page.Offset = max(0, min(offset, page.Count-limit))
	for _, r := range selected.rows[page.Offset:min(page.Count, page.Offset+limit)] {
		page.Rows = append(page.Rows, r.toJSON())
	}
	return page, nil
}

func (v *Viewer) detail(q url.Values) (any, error) {
	r, err := v.find(q.Get("key"))
	if err != nil {
		return nil, err
	}
	if q.Has("whole") {
		return r.detail(tape.MaxLineSize)
	}
	return r.detail(inlineLimit)
}

// download writes the selected calls as filter would.
func (v *Viewer) download(w http.ResponseWriter, r *http.Request) {
	q, wanted := queryOf(r.URL.Query()), map[*feed]map[int]bool{}
	v.mu.Lock()
	selected, err := v.viewOf(q)
	var feeds []*feed
	for i := 0; err == nil && i < len(selected.rows); i++ {
		row := selected.rows[i]
		if wanted[row.feed] == nil {
			wanted[row.feed], feeds = map[int]bool{}, append(feeds, row.feed)
		}
		wanted[row.feed][row.n] = true
	}
	v.mu.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/jsonl")
	w.Header().Set("Content-Disposition", `attachment; filename="calls.jsonl"`)
	for _, f := range feeds {
		if q == (query{Tape: q.Tape}) {
			wanted[f] = nil
		}
		if v.writeTape(w, f, wanted[f]) != nil {
			panic(http.ErrAbortHandler) // so that half a tape is not saved as a whole one
		}
	}
}

// writeTape writes the calls with the wanted numbers, or if that is nil, all that the command line has selected.
func (l *library) writeTape(out io.Writer, f *feed, wanted map[int]bool) error {
	file, err := f.reopen(l.in)
	if err != nil {
		return err
	}
	defer file.Close()
	cut := &input.Excerpt{Write: tape.NewWriter(out).Write}
	if wanted == nil && l.in.Select == nil {
		return file.Lines(cut.Write)
	}
	return file.Read(cut.Of(func(call *tape.Call) bool { return wanted == nil || wanted[call.N] }))
}

// OpenBrowser shows address in the user's browser, if there is one.
func OpenBrowser(address string) {
	command := []string{cmp.Or(os.Getenv("BROWSER"), "xdg-open")}
	switch runtime.GOOS {
	case "darwin":
		command = []string{"open"}
	case "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	go func() { _ = exec.Command(command[0], append(command[1:], address)...).Run() }() // the address has been printed too
}
