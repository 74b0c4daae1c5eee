package viewer

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/report"
)

// A query is what the page wants to see. Empty fields select everything.
type query struct {
	Tape, Method, Tool, Status, Text, JQ string
}

func (q query) selectsCalls() bool { return q.Method+q.Tool+q.Status+q.JQ != "" }

// A view is the rows that a query selects, in the table's order.
type view struct {
	query   query
	version int
	rows    []*row
	summary summary
}

type summary struct {
	Total *report.StatsRow `json:"total"`
	Tools []toolJSON       `json:"tools"`
	// These are the choices for the filters, whatever is selected.
	Methods  []string `json:"methods"`
	Names    []string `json:"names"`
	Statuses []string `json:"statuses"`
}

type toolJSON struct {
	*report.StatsRow
	// Spread is every fifth percentile of the latency.
	Spread []float64 `json:"spread"`
}

// A search is the part of a query that needs payloads. Its number marks the rows that it has judged.
type search struct {
	text, source string
	expr         *filter.Expr
	number       int
}

// viewOf answers a query. The caller holds the lock.
func (l *library) viewOf(q query) (*view, error) {
	feeds := l.scope(q.Tape)
	if l.last != nil && l.last.query == q && l.last.version == l.version {
		return l.last, nil
	}
	if s := (search{text: strings.ToLower(q.Text), source: q.JQ, number: l.search.number + 1}); s.text != l.search.text || s.source != l.search.source {
		if q.JQ != "" {
			var err error
			if s.expr, err = filter.Compile(q.JQ); err != nil {
				return nil, err
			}
		}
		l.search = s
	}
	b := builder{view: &view{query: q, version: l.version}, search: l.search, total: &report.StatsRow{}, choices: [3]map[string]bool{{}, {}, {}}}
	for _, r := range merged(feeds) {
		b.visit(r, false)
	}
	if b.err != nil {
		return nil, b.err
	}
	l.last = b.finish()
	return l.last, nil
}

// merged puts the tapes' rows in the order of time, or if some have none, one tape after another.
func merged(feeds []*feed) []*row {
	if len(feeds) == 1 {
		return feeds[0].top
	}
	var rows []*row
	for _, f := range feeds {
		rows = append(rows, f.top...)
	}
	if !slices.ContainsFunc(rows, func(r *row) bool { return r.at.IsZero() && r.kind != kindStray }) {
		slices.SortStableFunc(rows, func(a, b *row) int { return a.at.Compare(b.at) })
	}
	return rows
}

type builder struct {
	*view
	search  search
	total   *report.StatsRow
	table   report.Stats
	choices [3]map[string]bool
	err     error
}

func (b *builder) visit(r *row, parentShown bool) {
	if r.hidden || b.err != nil {
		return
	}
	var shown bool
	q := b.query
	if r.kind == kindCall {
		status := r.status()
		b.choices[0][r.method], b.choices[1][r.tool], b.choices[2][status] = true, true, true
		isError := q.Status == "errors" && r.sample.Status.IsError()
		shown = (q.Method == "" || q.Method == r.method) && (q.Tool == "" || q.Tool == r.tool) && (q.Status == "" || q.Status == status || isError) && b.finds(r)
		if shown {
			b.total.Add(r.sample)
			b.table.Add(report.GroupOf(r.method, r.label), r.sample)
		}
	} else {
		shown = parentShown || (!q.selectsCalls() && b.finds(r))
	}
	if shown {
		b.rows = append(b.rows, r)
	}
	for _, child := range r.children {
		b.visit(child, shown)
	}
}

func (b *builder) finds(r *row) bool {
	if b.search.text == "" && b.search.expr == nil {
		return true
	}
	if r.searched != b.search.number {
		var err error
		if r.matched, err = b.search.matches(r); err != nil {
			b.err = err
		} else if !r.waiting {
			r.searched = b.search.number
		}
	}
	return r.matched
}

func (s search) matches(r *row) (bool, error) {
	has := func(texts ...[]byte) bool {
		return s.text == "" || slices.ContainsFunc(texts, func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), []byte(s.text)) })
	}
	if r.kind != kindCall {
		part, err := r.line.Load()
		return err == nil && has([]byte(r.label), []byte(r.gist), part.Msg, part.Line.Text), err
	}
	call, err := r.call.Load()
	if err != nil || !has([]byte(r.label), call.Request.Msg, call.Answer.Msg) {
		return false, err
	}
	if s.expr == nil {
		return true, nil
	}
	return s.expr.Match(call)
}

func (b *builder) finish() *view {
	b.total.Finish()
	choices := func(i int) []string {
		delete(b.choices[i], "")
		return slices.AppendSeq([]string{}, slices.Values(slices.Sorted(maps.Keys(b.choices[i]))))
	}
	b.summary = summary{Total: b.total, Tools: []toolJSON{}, Methods: choices(0), Names: choices(1), Statuses: choices(2)}
	for _, r := range b.table.Rows() {
		tool := toolJSON{r, []float64{}}
		for percent := 0; percent <= 100 && r.Max != nil; percent += 5 {
			tool.Spread = append(tool.Spread, *r.Percentile(percent))
		}
		b.summary.Tools = append(b.summary.Tools, tool)
	}
	return b.view
}
