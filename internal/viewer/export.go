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
	Rows    []int   `json:"rows"`
	Summary summary `json:"summary"`
}

// Export writes the viewer and the tapes as one HTML file that needs nothing else.
func Export(out io.Writer, in *input.Input, sources []input.Source) error {
	l := newLibrary(in, sources)
	l.in.Warn = in.Warn
	l.locked(func() { l.scope("") })
	l.readers.Wait()
	a, err := l.archive()
	if err != nil {
		return err
	}
	data, err := json.Marshal(a) // it escapes <, so nothing in a tape can end the script element
	if err != nil {
		return err
	}
	style, script := asset("style.css"), bundle("main.js", map[string]bool{})
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	_, err = strings.NewReplacer(
		`<link rel="stylesheet" href="style.css">`, fmt.Sprintf(`<meta http-equiv="Content-Security-Policy" content="%sscript-src %s; style-src %s"><style>%s</style>`, policy, hash(script), hash(style), style),
		`<script type="module" src="main.js"></script>`, fmt.Sprintf(`<script type="application/json" id="archive">%s</script><script type="module">%s</script>`, data, script),
	).WriteString(out, asset("index.html"))
	return err
}

// asset returns an embedded file with the line ends that a browser hashes, whatever the checkout had.
func asset(name string) string {
	content, _ := web.ReadFile("web/" + name)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// bundle joins a module with those that it imports. They share one scope then, so their top-level names must differ.
func bundle(name string, done map[string]bool) string {
	if done[name] {
		return ""
	}
	done[name] = true
	var imported, own strings.Builder
	for line := range strings.Lines(asset(name)) {
		if _, file, ok := strings.Cut(line, ` from "./`); ok && strings.HasPrefix(line, "import ") {
			imported.WriteString(bundle(strings.TrimSuffix(file, "\";\n"), done))
		} else {
			own.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return imported.String() + own.String()
}

func (l *library) archive() (a archive, err error) {
	a = archive{Tapes: l.tapes(), Details: []detailJSON{}, Views: map[string]archivedView{}}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	for _, f := range l.feeds {
		if f.problem != "" {
			return a, errors.New(f.problem)
		}
		defer f.file.Close()
		if err := l.writeTape(packer, f, nil); err != nil {
			return a, err
		}
	}
	_ = packer.Close() // into memory
	a.Tape = packed.Bytes()
	all, _ := l.viewOf(query{})
	places, queries := map[*row]int{}, map[query]bool{{}: true}
	for i, r := range all.rows {
		detail, err := r.detail(tape.MaxLineSize)
		if a.Details, places[r] = append(a.Details, detail), i; err != nil {
			return a, err
		}
		addQueries(queries, r, len(l.feeds) > 1)
	}
	for q := range queries {
		selected, _ := l.viewOf(q)
		archived := archivedView{[]int{}, selected.summary}
		for _, r := range selected.rows {
			archived.Rows = append(archived.Rows, places[r])
		}
		a.Views[string(rawjson.Marshal([]string{q.Tape, q.Method, q.Tool, q.Status}))] = archived
	}
	if len(l.feeds) == 2 {
		a.Comparison, _ = l.compare(l.feeds[0].key, l.feeds[1].key) // tapes without payloads can still be looked at
	}
	return a, nil
}

// addQueries adds each query that selects r.
func addQueries(queries map[query]bool, r *row, byTape bool) {
	tapes, statuses := []string{""}, []string{"", r.status()}
	if byTape {
		tapes = append(tapes, r.feed.key)
	}
	if r.sample.Status.IsError() {
		statuses = append(statuses, "errors")
	}
	for _, key := range tapes {
		for _, status := range statuses {
			for _, q := range []query{{}, {Method: r.method}, {Tool: r.tool}, {Method: r.method, Tool: r.tool}} {
				q.Tape, q.Status = key, status
				queries[q] = true
			}
		}
	}
}
