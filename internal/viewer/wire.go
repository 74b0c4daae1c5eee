package viewer

import (
	"errors"
	"strings"

	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// inlineLimit is the largest message that is sent without being asked for.
const inlineLimit = 512 << 10

// These types are the page's too: web/types.js describes each.

type rowJSON struct {
	Key     string    `json:"key"`
	Tape    string    `json:"tape"`
	Kind    string    `json:"kind"`
	From    tape.Side `json:"from"`
	Depth   int       `json:"depth"`
	N       int       `json:"n"`
	Label   string    `json:"label"`
	Gist    string    `json:"gist"`
	Status  string    `json:"status"`
	Time    *float64  `json:"time"`
	Latency *float64  `json:"latency"`
	Size    int64     `json:"size"`
}

func (r *row) toJSON() rowJSON {
	encoded := rowJSON{
		Key: r.key(), Tape: r.feed.name, Kind: r.kind, From: r.from, N: r.n, Label: r.label, Gist: r.gist, Status: r.status(),
		Latency: term.LatencyOf(r.sample.Latency, r.sample.Timed), Size: r.sample.Size,
	}
	for parent := r.parent; parent != nil; parent = parent.parent {
		encoded.Depth++
	}
	if !r.at.IsZero() {
		encoded.Time = new(float64(r.at.UnixMicro()) / 1000)
	}
	return encoded
}

type tapeJSON struct {
	Key     string `json:"key"`
	Name    string `json:"name"`
	Started int64  `json:"started"`
	Running bool   `json:"running"`
	// Calls is -1 for a tape that has not been read.
	Calls   int    `json:"calls"`
	Errors  int    `json:"errors"`
	Problem string `json:"problem"`
}

func (l *library) tapes() []tapeJSON {
	tapes := []tapeJSON{}
	for _, f := range l.feeds {
		t := tapeJSON{Key: f.key, Name: f.name, Started: max(0, f.started.UnixMilli()), Running: f.reading, Calls: len(f.calls), Errors: f.errors, Problem: f.problem}
		if f.file == nil {
			t.Calls = -1
		}
		tapes = append(tapes, t)
	}
	return tapes
}

type detailJSON struct {
	Row   rowJSON    `json:"row"`
	Parts []partJSON `json:"parts"`
}

type partJSON struct {
	Title string     `json:"title"`
	Line  int        `json:"line"`
	Time  string     `json:"time"`
	HTTP  *tape.HTTP `json:"http"`
	Size  int        `json:"size"`
	// Text is a string so that the page sees the exact bytes. It is nil if it is over the limit.
	Text *string `json:"text"`
}

func (r *row) detail(limit int) (detail detailJSON, err error) {
	detail = detailJSON{Row: r.toJSON(), Parts: []partJSON{}}
	add := func(title string, part tape.Part) {
		line := part.Line
		if line == nil {
			return
		}
		text := part.Msg
		if text == nil {
			if text = line.Text; text == nil && r.kind != kindCall {
				text = line.Raw
			}
		}
		encoded := partJSON{Title: title, Line: line.Number, HTTP: line.HTTP, Size: len(text)}
		if line.Omitted != "" {
			encoded.Title += ", without " + line.Omitted
		}
		if !line.Time.IsZero() {
			encoded.Time = line.Time.UTC().Format(tape.TimeLayout)
		}
		if len(text) <= limit {
			encoded.Text = new(string(text))
		}
		detail.Parts = append(detail.Parts, encoded)
	}
	if r.kind != kindCall {
		part, err := r.line.Load()
		add("Line", part)
		return detail, err
	}
	call, err := r.call.Load()
	if err == nil {
		add("Request", call.Request)
		add("Answer", call.Answer)
	}
	return detail, err
}

type comparisonJSON struct {
	A     *diff.Run  `json:"a"`
	B     *diff.Run  `json:"b"`
	Count int        `json:"count"`
	Pairs []pairJSON `json:"pairs"`
}

type pairJSON struct {
	A       *rowJSON     `json:"a"`
	B       *rowJSON     `json:"b"`
	Kind    diff.Kind    `json:"kind"`
	Changes []changeJSON `json:"changes,omitempty"`
}

type changeJSON struct {
	Path  string   `json:"path"`
	Note  string   `json:"note"`
	Lines []string `json:"lines"`
}

// compare runs diff on two tapes.
func (l *library) compare(keys ...string) (*comparisonJSON, error) {
	var runs [2]*diff.Run
	var calls [2]map[int]*rowJSON
	for i, key := range keys {
		l.mu.Lock()
		f := l.byKey[key]
		l.mu.Unlock()
		if f == nil {
			return nil, errors.New("there is no such tape")
		}
		file, err := f.reopen(l.in)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if runs[i], err = diff.Read(file); err != nil {
			return nil, err
		}
		if calls[i], err = l.callsOf(f); err != nil {
			return nil, err
		}
	}
	report, err := diff.Compare(runs[0], runs[1], diff.Options{All: true})
	if err != nil {
		return nil, err
	}
	comparison := &comparisonJSON{A: report.A, B: report.B, Count: report.Count, Pairs: []pairJSON{}}
	differences := report.Differences
	for _, aligned := range report.Rows {
		pair := pairJSON{A: calls[0][aligned.A], B: calls[1][aligned.B], Kind: aligned.Kind}
		if aligned.Kind != "" {
			for _, detail := range differences[0].Details {
				pair.Changes = append(pair.Changes, changeJSON{detail.Path, strings.TrimPrefix(string(detail.Contract)+": "+detail.Note, ": "), detail.Lines()})
			}
			differences = differences[1:]
		}
		comparison.Pairs = append(comparison.Pairs, pair)
	}
	return comparison, nil
}

// callsOf reads a tape's rows apart from its feed, which may not be loaded or may lag behind.
func (l *library) callsOf(f *feed) (map[int]*rowJSON, error) {
	file, err := f.reopen(l.in)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole := &feed{key: f.key, source: f.source, file: file}
	err = whole.read(func(change func()) { change() })
	calls := map[int]*rowJSON{}
	for _, r := range whole.calls {
		calls[r.n] = new(r.toJSON())
	}
	return calls, err
}
