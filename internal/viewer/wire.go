package viewer

import (
	"github.com/mcptape/mcptape/internal/diff"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// These types are the page's too: web/types.js describes each.

type pageJSON struct {
	Version int         `json:"version"`
	Count   int         `json:"count"`
	Offset  int         `json:"offset"`
	Rows    []rowJSON   `json:"rows"`
	Summary summaryJSON `json:"summary"`
	Tapes   []tapeJSON  `json:"tapes"`
	// Found is the index of the row that was asked for, or -1.
	Found int    `json:"found"`
	Dir   string `json:"dir"`
}

type rowJSON struct {
	Key     string    `json:"key"`
	Tape    string    `json:"tape"`
	Server  string    `json:"server,omitempty"` // only in a tape of several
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
		Key:     r.key(),
		Tape:    r.feed.name,
		Kind:    r.kind,
		From:    r.from,
		Depth:   r.depth,
		N:       r.n,
		Label:   r.label,
		Gist:    r.gist,
		Status:  r.status(),
		Latency: term.LatencyOf(r.sample.Latency, r.sample.Timed),
		Size:    r.sample.Size,
	}
	if r.feed.hasServers {
		encoded.Server = r.server()
	}
	if !r.at.IsZero() {
		encoded.Time = new(float64(r.at.UnixMicro()) / 1000)
	}
	return encoded
}

type summaryJSON struct {
	Total *report.StatsRow `json:"total"`
	Tools []toolJSON       `json:"tools"`
	// These are the choices for the filters, whatever is selected. An archive has them only once for each tape.
	Methods  []string `json:"methods,omitzero"`
	Names    []string `json:"names,omitzero"`
	Statuses []string `json:"statuses,omitzero"`
}

type toolJSON struct {
	*report.StatsRow
	// Spread is every fifth percentile of the latency.
	Spread []float64 `json:"spread"`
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
	// Flaw is "empty", "cut" or "".
	Flaw string `json:"flaw"`
}

func (l *library) tapes() []tapeJSON {
	tapes := []tapeJSON{}
	for _, f := range l.feeds {
		t := tapeJSON{
			Key:     f.key,
			Name:    f.name,
			Started: max(0, f.started.UnixMilli()),
			Running: f.reading,
			Calls:   len(f.calls),
			Errors:  f.errors,
			Problem: f.problem,
			Flaw:    f.flaw,
		}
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

type comparisonJSON struct {
	A     *diff.Run  `json:"a"`
	B     *diff.Run  `json:"b"`
	Count int        `json:"count"`
	Pairs []pairJSON `json:"pairs"`
	// First is the index of the pair that is the first divergence.
	First int `json:"first"`
	// Notes say what the rules let through.
	Notes []string `json:"notes,omitempty"`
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
