package diff

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// A Kind is how two runs differ at one call.
type Kind string

// The kinds of difference.
const (
	DifferentCall      Kind = "different_call"
	DifferentArguments Kind = "different_arguments"
	DifferentResult    Kind = "different_result"
	OnlyInA            Kind = "only_in_a"
	OnlyInB            Kind = "only_in_b"
)

// A Difference is one place where the runs part.
type Difference struct {
	// Call is its number in the first run, or in the second if only that has it.
	Call    int              `json:"call"`
	Kind    Kind             `json:"kind"`
	Details []compare.Detail `json:"details"`
	A       json.RawMessage  `json:"a"`
	B       json.RawMessage  `json:"b"`
}

// A Row is one place in the alignment. A and B are call numbers, or 0, and Kind is "" if they agree.
type Row struct {
	A, B int
	Kind Kind

	a, b    *item
	changes []compare.Change
}

// A Report is the comparison of two runs.
type Report struct {
	Identical       bool          `json:"identical"`
	A               *Run          `json:"a"`
	B               *Run          `json:"b"`
	FirstDivergence *Difference   `json:"first_divergence"`
	Differences     []*Difference `json:"differences"`
	// Rows is the whole alignment.
	Rows []Row `json:"-"`
	// Count is how many rows differ, listed or not.
	Count int `json:"-"`

	hider *compare.Hider
}

// Options say how to compare.
type Options struct {
	Settings compare.Settings
	// All lists every difference rather than the first.
	All    bool
	Redact redact.Options
}

type differ struct {
	Options
	a, b         *Run
	comparers    map[[2]*session]*compare.Comparer
	fingerprints map[*item]uint64
	err          error
}

// Compare compares two runs.
func Compare(a, b *Run, options Options) (*Report, error) {
	d := &differ{
		Options: options, a: a, b: b,
		comparers:    map[[2]*session]*compare.Comparer{},
		fingerprints: map[*item]uint64{},
	}
	report := &Report{A: a, B: b, Differences: []*Difference{}}
	report.Rows = merge(d.rows(a.client, b.client), d.rows(a.server, b.server))
	for i := range report.Rows {
		d.judge(&report.Rows[i])
		if report.Rows[i].Kind != "" {
			report.Count++
		}
	}
	report.Identical = report.Count == 0
	if report.Identical || d.err != nil {
		return report, d.err
	}

	hider, err := report.Hider(options.Redact)
	if err != nil {
		return nil, err
	}
	for _, row := range report.Rows {
		if row.Kind == "" {
			continue
		}
		report.Differences = append(report.Differences, &Difference{
			Call:    cmp.Or(row.A, row.B),
			Kind:    row.Kind,
			Details: compare.Details(row.changes, hider.Text),
			A:       d.shown(row.a, hider.Text),
			B:       d.shown(row.b, hider.Text),
		})
		if !options.All {
			break
		}
	}
	report.FirstDivergence = report.Differences[0]
	return report, d.err
}

// Hider returns a Hider that has seen every call of both runs. The first use reads them all again.
func (r *Report) Hider(options redact.Options) (*compare.Hider, error) {
	if r.hider != nil {
		return r.hider, nil
	}
	hider, half := compare.NewHider(options), len(r.Rows)/2
	if err := hider.SeeCalls(callsIn(r.Rows[:half]), callsIn(r.Rows[half:])); err != nil {
		return nil, err
	}
	r.hider = hider
	return hider, nil
}

func callsIn(rows []Row) func(see func(*tape.Call)) error {
	return func(see func(*tape.Call)) error {
		for _, row := range rows {
			items := []*item{row.a, row.b}
			// Equal calls differ only in _meta, which no report of them shows.
			if row.a != nil && row.b != nil && row.a.sameHashes(row.b) {
				items = items[:1]
			}
			for _, it := range items {
				if it == nil {
					continue
				}
				call, err := it.call.Load()
				if err != nil {
					return err
				}
				see(call)
			}
		}
		return nil
	}
}

func (d *differ) shown(it *item, hide func(string) string) json.RawMessage {
	if it == nil {
		return nil
	}
	call, err := it.call.Load()
	if d.fail(err) {
		return nil
	}
	encoded, _ := call.MarshalJSON()
	return json.RawMessage(hide(string(encoded)))
}

func (d *differ) fail(err error) bool {
	d.err = cmp.Or(d.err, err)
	return d.err != nil
}

func (d *differ) rows(a, b []*item) []Row {
	pairs := pair(a, b,
		func(it *item) uint64 { return it.request },
		d.fingerprint,
		func(it *item) uint64 { return it.label + it.answer },
		func(it *item) uint64 { return it.label })
	rows := make([]Row, len(pairs))
	for i, p := range pairs {
		if p.A != compare.None {
			rows[i].a = a[p.A]
			rows[i].A = int(a[p.A].n)
		}
		if p.B != compare.None {
			rows[i].b = b[p.B]
			rows[i].B = int(b[p.B].n)
		}
	}
	return rows
}

// merge puts each of the server's requests after the client's call during which it came.
func merge(client, server []Row) []Row {
	if len(server) == 0 {
		return client
	}
	var rows []Row
	for _, row := range client {
		for len(server) > 0 && server[0].isBefore(row) {
			rows = append(rows, server[0])
			server = server[1:]
		}
		rows = append(rows, row)
	}
	return append(rows, server...)
}

// isBefore goes by the call numbers of the first run, or of the second if only that has r.
func (r Row) isBefore(other Row) bool {
	if r.a != nil {
		return r.A < other.A
	}
	return r.B < other.B
}

// fingerprint is the same for requests that are equal under the rules.
func (d *differ) fingerprint(it *item) uint64 {
	if d.Settings.Rules.IsZero() && len(it.session.rules) == 0 {
		return it.request
	}
	if known, ok := d.fingerprints[it]; ok {
		return known
	}
	call, err := it.call.Load()
	if d.fail(err) {
		return 0
	}
	comparer := *d.comparerFor(it.session, it.session)
	comparer.Table = it.session.portable
	request, err := comparer.Request(comparer.Translate(call))
	if d.fail(err) {
		return 0
	}
	d.fingerprints[it] = it.label + request.Hash()
	return d.fingerprints[it]
}

// comparerFor applies the rules of both sessions.
func (d *differ) comparerFor(a, b *session) *compare.Comparer {
	key := [2]*session{a, b}
	if d.comparers[key] == nil {
		settings := d.Settings
		ofB, err := settings.For(&tape.Session{}, b.rules, d.b.file, "")
		d.fail(err)
		if a != b && !slices.EqualFunc(a.rules, b.rules, func(x, y *tape.Line) bool { return *x.Rule == *y.Rule }) {
			settings.Rules = ofB.Rules
		}
		comparer, err := settings.For(a.Session, a.rules, d.a.file, input.Cwd(b.Session))
		comparer.BothRecorded = true
		d.comparers[key] = &comparer
		d.fail(err)
	}
	return d.comparers[key]
}

func (d *differ) judge(row *Row) {
	a, b := row.a, row.b
	switch {
	case d.err != nil:
		return
	case b == nil:
		row.Kind = OnlyInA
		return
	case a == nil:
		row.Kind = OnlyInB
		return
	}
	comparer := d.comparerFor(a.session, b.session)
	if a.sameHashes(b) && a.literal && b.literal && !comparer.Rules.Carries() {
		return
	}
	old, errA := a.call.Load()
	fresh, errB := b.call.Load()
	if !d.fail(cmp.Or(errA, errB)) {
		var err error
		row.Kind, row.changes, err = d.compareCalls(comparer, trimmed(old), trimmed(fresh))
		d.fail(err)
	}
}

func (d *differ) compareCalls(comparer *compare.Comparer, old, fresh *tape.Call) (Kind, []compare.Change, error) {
	isCalledByName := old.Method == mcp.CallTool || old.Method == mcp.GetPrompt
	if old.Method != fresh.Method || (isCalledByName && old.Name != fresh.Name) {
		return DifferentCall, []compare.Change{{Path: compare.Path{"label"}, Old: old.Label, New: fresh.Label}}, nil
	}
	if err := comparer.Carry(old, fresh); err != nil {
		return "", nil, err
	}
	// A grepped tape may lack the request, which is no evidence of other arguments.
	if old.Request.Line != nil && fresh.Request.Line != nil {
		if changes, err := comparer.Requests(old, fresh); len(changes) > 0 || err != nil {
			return DifferentArguments, changes, err
		}
	}
	changes, err := comparer.Answers(old, fresh)
	if old.Status != fresh.Status && !old.Status.IsAnswered() && !fresh.Status.IsAnswered() {
		status := compare.Change{Path: compare.Path{"status"}, Old: string(old.Status), New: string(fresh.Status)}
		changes = append(changes, status)
	}
	if d.Settings.Allows(changes) {
		return "", nil, err
	}
	return DifferentResult, changes, err
}
