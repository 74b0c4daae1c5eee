package viewer

import (
	"maps"
	"slices"

	"github.com/mcptape/mcptape/internal/report"
)

// anyError is the choice of status that selects every kind of error.
const anyError = "errors"

// A query is what the page wants to see. Empty fields select everything.
type query struct {
	Tape, Method, Tool, Status, Text, JQ string
}

// isAboutCalls reports whether q has a filter that only a call can pass.
func (q query) isAboutCalls() bool {
	return q.Method != "" || q.Tool != "" || q.Status != "" || q.JQ != ""
}

// allows reports whether a call has the method, tool and status that q asks for.
func (q query) allows(r *row) bool {
	hasMethod := q.Method == "" || q.Method == r.method
	hasTool := q.Tool == "" || q.Tool == r.tool
	hasStatus := q.Status == "" || q.Status == r.status() || (q.Status == anyError && r.sample.Status.IsError())
	return hasMethod && hasTool && hasStatus
}

// A view is the rows that a query selects, in the table's order.
type view struct {
	query   query
	version int
	rows    []*row
	summary summaryJSON
}

// viewOf answers a query. The caller holds the lock.
func (l *library) viewOf(q query) (*view, error) {
	feeds := l.scope(q.Tape)
	if l.last != nil && l.last.query == q && l.last.version == l.version {
		return l.last, nil
	}
	if err := l.setSearch(q); err != nil {
		return nil, err
	}
	selected, err := buildView(q, feeds, &l.search)
	if err != nil {
		return nil, err
	}
	selected.version = l.version
	l.last = selected
	return selected, nil
}

func buildView(q query, feeds []*feed, s *search) (*view, error) {
	b := &viewBuilder{
		query:    q,
		search:   s,
		methods:  map[string]bool{},
		tools:    map[string]bool{},
		statuses: map[string]bool{},
	}
	if err := b.visit(merged(feeds), false); err != nil {
		return nil, err
	}
	return &view{query: q, rows: b.rows, summary: b.summary()}, nil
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
	lacksTime := func(r *row) bool { return r.at.IsZero() && r.kind != kindStray }
	if !slices.ContainsFunc(rows, lacksTime) {
		slices.SortStableFunc(rows, func(a, b *row) int { return a.at.Compare(b.at) })
	}
	return rows
}

type viewBuilder struct {
	query  query
	search *search

	rows  []*row
	tally tally
	// These have the values of all calls, selected or not.
	methods, tools, statuses map[string]bool
}

// visit adds those of rows that are selected, each followed by its children.
func (b *viewBuilder) visit(rows []*row, parentSelected bool) error {
	for _, r := range rows {
		if r.dropped {
			continue
		}
		selected, err := b.selects(r, parentSelected)
		if err != nil {
			return err
		}
		if selected {
			b.rows = append(b.rows, r)
		}
		if r.kind == kindCall {
			b.count(r, selected)
		}
		if err := b.visit(r.children, selected); err != nil {
			return err
		}
	}
	return nil
}

func (b *viewBuilder) selects(r *row, parentSelected bool) (bool, error) {
	isCall := r.kind == kindCall
	switch {
	case isCall && !b.query.allows(r):
		return false, nil
	case !isCall && parentSelected:
		return true, nil
	case !isCall && b.query.isAboutCalls():
		return false, nil
	}
	return b.search.finds(r)
}

func (b *viewBuilder) count(call *row, selected bool) {
	b.methods[call.method] = true
	b.tools[call.tool] = true
	b.statuses[call.status()] = true
	if selected {
		b.tally.add(call)
	}
}

func (b *viewBuilder) summary() summaryJSON {
	summary := b.tally.summary()
	summary.Methods = choices(b.methods)
	summary.Names = choices(b.tools)
	summary.Statuses = choices(b.statuses)
	return summary
}

// A tally sums up calls, in all and by tool or method. The zero value is empty.
type tally struct {
	total report.StatsRow
	table report.Stats
}

func (t *tally) add(call *row) {
	t.total.Add(call.sample)
	t.table.Add(call.server(), report.GroupOf(call.method, call.label), call.sample)
}

func (t *tally) summary() summaryJSON {
	t.total.Finish()
	summary := summaryJSON{Total: &t.total, Tools: []toolJSON{}}
	for _, stats := range t.table.Rows() {
		summary.Tools = append(summary.Tools, toolJSON{StatsRow: stats, Spread: spreadOf(stats)})
	}
	return summary
}

// choices returns the values other than "", sorted. It is never nil, since the page expects an array.
func choices(values map[string]bool) []string {
	delete(values, "")
	sorted := slices.AppendSeq([]string{}, maps.Keys(values))
	slices.Sort(sorted)
	return sorted
}

func spreadOf(stats *report.StatsRow) []float64 {
	spread := []float64{}
	if stats.Max == nil {
		return spread
	}
	for percent := 0; percent <= 100; percent += 5 {
		spread = append(spread, *stats.Percentile(percent))
	}
	return spread
}
