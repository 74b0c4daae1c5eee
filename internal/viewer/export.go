package viewer

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// An archive is every answer that the page may ask for when it has no server.
type archive struct {
	Tapes   []tapeJSON   `json:"tapes"`
	Details []detailJSON `json:"details"`
	// Views has each choice of tape, method, tool and status that selects a call, keyed by the four as a JSON array.
	Views      map[string]archivedView `json:"views"`
	Comparison *comparisonJSON         `json:"comparison"`
	// Tape is all the tapes, gzipped.
	Tape []byte `json:"tape"`
}

type archivedView struct {
	Rows    []int       `json:"rows"` // indexes into Details
	Summary summaryJSON `json:"summary"`
}

// Export writes the viewer and the tapes as one HTML file that needs nothing else.
func Export(out io.Writer, in *input.Input, sources []input.Source) error {
	l := newLibrary(in, sources)
	l.in.Warn = in.Warn
	l.loadAll()
	l.readers.Wait()
	defer l.closeFiles()
	a, err := l.archive()
	if err != nil {
		return err
	}
	data, err := json.Marshal(a) // it escapes <, so nothing in a tape can end the script element
	if err != nil {
		return err
	}
	return writePage(out, data)
}

// writePage writes index.html with its style, its script and the archive inline.
func writePage(out io.Writer, archiveJSON []byte) error {
	style := asset("style.css")
	script := bundle("main.js", map[string]bool{})
	policy := basePolicy + "script-src " + hashSource(script) + "; style-src " + hashSource(style)
	inline := strings.NewReplacer(
		`<link rel="stylesheet" href="style.css">`,
		fmt.Sprintf(`<meta http-equiv="Content-Security-Policy" content="%s"><style>%s</style>`, policy, style),
		`<script type="module" src="main.js"></script>`,
		fmt.Sprintf(`<script type="application/json" id="archive">%s</script><script type="module">%s</script>`,
			archiveJSON, script),
	)
	_, err := inline.WriteString(out, asset("index.html"))
	return err
}

// hashSource returns what allows an inline element with this text in a content security policy.
func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (l *library) closeFiles() {
	for _, f := range l.feeds {
		if f.file != nil {
			f.file.Close()
		}
	}
}

func (l *library) archive() (*archive, error) {
	packed, err := l.gzipTapes()
	if err != nil {
		return nil, err
	}
	a := &archive{Tapes: l.tapes(), Details: []detailJSON{}, Tape: packed}
	all, _ := l.viewOf(query{}) // only a search can fail
	for _, r := range all.rows {
		detail, err := r.detail(tape.MaxLineSize)
		if err != nil {
			return nil, err
		}
		a.Details = append(a.Details, detail)
	}
	a.Views = l.archivedViews(all.rows)
	if len(l.feeds) == 2 {
		// Tapes without payloads cannot be compared, but can still be viewed.
		a.Comparison, _ = l.compare(l.feeds[0].key, l.feeds[1].key)
	}
	return a, nil
}

func (l *library) gzipTapes() ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	for _, f := range l.feeds {
		if f.problem != "" {
			return nil, errors.New(f.problem)
		}
		if err := l.writeTape(packer, f, nil); err != nil {
			return nil, err
		}
	}
	_ = packer.Close() // into memory
	return packed.Bytes(), nil
}

func (l *library) archivedViews(all []*row) map[string]archivedView {
	indexes := map[*row]int{}
	queries := map[query]bool{{}: true}
	for i, r := range all {
		indexes[r] = i
		addQueries(queries, r, len(l.feeds) > 1)
	}
	views := map[string]archivedView{}
	for q := range queries {
		selected, _ := l.viewOf(q) // only a search can fail
		archived := archivedView{Rows: []int{}, Summary: selected.summary}
		for _, r := range selected.rows {
			archived.Rows = append(archived.Rows, indexes[r])
		}
		key := rawjson.Marshal([]string{q.Tape, q.Method, q.Tool, q.Status})
		views[string(key)] = archived
	}
	return views
}

// addQueries adds each query that selects r.
func addQueries(queries map[query]bool, r *row, byTape bool) {
	tapes := []string{""}
	if byTape {
		tapes = append(tapes, r.feed.key)
	}
	statuses := []string{"", r.status()}
	if r.sample.Status.IsError() {
		statuses = append(statuses, anyError)
	}
	for _, key := range tapes {
		for _, status := range statuses {
			for _, q := range []query{{}, {Method: r.method}, {Tool: r.tool}, {Method: r.method, Tool: r.tool}} {
				q.Tape = key
				q.Status = status
				queries[q] = true
			}
		}
	}
}
