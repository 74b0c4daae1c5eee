package diff

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// Options say how to compare.
type Options struct {
	Settings compare.Settings
	// All lists every difference rather than the first.
	All bool
	// Rows fills Report.Rows.
	Rows   bool
	Redact redact.Options
}

type differ struct {
	Options
	a, b         *Run
	comparers    map[[2]*session]*compare.Comparer
	fingerprints map[*item]uint64
	hasRoughList bool
	err          error
}

// Compare compares two runs. Only b may come from Skim.
func Compare(a, b *Run, options Options) (*Report, error) {
	d := &differ{
		Options: options, a: a, b: b,
		comparers:    map[[2]*session]*compare.Comparer{},
		fingerprints: map[*item]uint64{},
	}
	report := &Report{A: a, B: b, Differences: []*Difference{}}
	report.client = d.align(a.client, b.client)
	report.server = d.align(a.server, b.server)
	findings := d.judgeAll(report)
	report.Identical = report.Count == 0
	if report.Identical || d.err != nil {
		return report, d.err
	}

	if report.client.isRough || report.server.isRough || d.hasRoughList {
		report.Hints = append(report.Hints, compare.RoughAlignment)
	}
	hider, err := report.Hider(options.Redact)
	if err != nil {
		return nil, err
	}
	if !options.All {
		findings = findings[:1]
	}
	for _, f := range findings {
		if err := report.list(f, hider.Text); err != nil {
			return nil, err
		}
	}
	return report, nil
}

func (d *differ) fail(err error) bool {
	d.err = cmp.Or(d.err, err)
	return d.err != nil
}

// align pairs the calls by one key after another, from the most exact to the loosest.
func (d *differ) align(a, b sequence) *alignment {
	al := newAlignment(a, b)
	al.pairBy(func(it *item) uint64 { return it.request })
	d.shelveNeeded(al)
	d.takeFingerprints(al)
	al.pairBy(func(it *item) uint64 { return cmp.Or(d.fingerprints[it], it.request) })
	al.pairBy(func(it *item) uint64 { return uint64(it.label) + it.answer })
	al.pairBy(func(it *item) uint64 { return uint64(it.label) })
	al.pairInOrder(func(it *item) uint64 {
		if it.handshake {
			return 1 // so that a handshake never takes the place of a call
		}
		return 0
	})
	return al
}

// shelveNeeded finds the calls of the second run that Skim passed by, and whose payloads may be needed.
func (d *differ) shelveNeeded(al *alignment) {
	wanted := map[int32]*item{}
	for i := range al.len() {
		if p := al.at(i); p.b != nil && !p.b.shelved && !d.hashesSettle(p) {
			wanted[p.b.n] = p.b
		}
	}
	d.fail(d.b.shelveAgain(wanted))
}

func (d *differ) takeFingerprints(al *alignment) {
	for i := range al.len() {
		switch p := al.at(i); {
		case p.b == nil:
			d.takeFingerprint(d.a, p.a)
		case p.a == nil:
			d.takeFingerprint(d.b, p.b)
		}
	}
}

// takeFingerprint notes a hash that is the same for requests that are equal under the rules, if there are any.
func (d *differ) takeFingerprint(run *Run, it *item) {
	s := run.sessions[it.session]
	if d.err != nil || (d.Settings.Rules.IsZero() && len(s.rules) == 0) {
		return
	}
	call, err := run.shelf.load(it)
	if d.fail(err) {
		return
	}
	comparer := d.portableComparer(run, s)
	call = comparer.Translate(call)
	request, err := comparer.Request(call)
	if !d.fail(err) {
		d.fingerprints[it] = maphash.String(seed, call.Label) + request.Hash()
	}
}

// portableComparer applies one session's rules, and hides its working directory.
func (d *differ) portableComparer(run *Run, s *session) *compare.Comparer {
	key := [2]*session{s, nil}
	if d.comparers[key] == nil {
		comparer, err := d.Settings.For(&tape.Session{}, s.rules, run.file, "")
		comparer.Table = s.portable
		d.comparers[key] = &comparer
		d.fail(err)
	}
	return d.comparers[key]
}

// comparerFor applies the rules of both sessions.
func (d *differ) comparerFor(p pair) *compare.Comparer {
	a, b := d.a.sessions[p.a.session], d.b.sessions[p.b.session]
	key := [2]*session{a, b}
	if d.comparers[key] == nil {
		settings := d.Settings
		ofB, err := settings.For(&tape.Session{}, b.rules, d.b.file, "")
		d.fail(err)
		if !slices.EqualFunc(a.rules, b.rules, func(x, y *tape.Line) bool { return *x.Rule == *y.Rule }) {
			settings.Rules = ofB.Rules
		}
		comparer, err := settings.For(a.Session, a.rules, d.a.file, input.Cwd(b.Session))
		comparer.BothRecorded = true
		comparer.OnRoughAlignment = func() { d.hasRoughList = true }
		d.comparers[key] = &comparer
		d.fail(err)
	}
	return d.comparers[key]
}

// judgeAll counts the differences, and returns at least those that the report lists. Those of a handshake
// come last: a newer client or server changes it, and would hide where the calls first part.
func (d *differ) judgeAll(report *Report) []finding {
	var inCalls, inHandshakes []finding
	for p := range merge(report.client, report.server) {
		f := finding{pair: p, row: len(report.Rows)}
		f.kind, f.changes = d.judge(p)
		if d.Rows {
			report.Rows = append(report.Rows, Row{A: p.a.number(), B: p.b.number(), Kind: f.kind})
		}
		if f.kind == "" {
			continue
		}
		report.Count++
		findings := &inCalls
		if p.isHandshake() {
			findings = &inHandshakes
		}
		if d.All || len(*findings) == 0 {
			*findings = append(*findings, f)
		}
	}
	return append(inCalls, inHandshakes...)
}

// hashesSettle reports whether two calls are known to be equal without their payloads.
func (d *differ) hashesSettle(p pair) bool {
	if !p.hasSameHashes() || d.comparerFor(p).Rules.Carries() {
		return false
	}
	if p.a.literal && p.b.literal {
		return true
	}
	return input.Cwd(d.a.sessions[p.a.session].Session) == input.Cwd(d.b.sessions[p.b.session].Session)
}

func (d *differ) judge(p pair) (Kind, []compare.Change) {
	switch {
	case d.err != nil || d.hashesSettle(p):
		return "", nil
	case p.b == nil:
		return OnlyInA, nil
	case p.a == nil:
		return OnlyInB, nil
	}
	comparer := d.comparerFor(p)
	old, errA := d.a.shelf.load(p.a)
	fresh, errB := d.b.shelf.load(p.b)
	if d.fail(cmp.Or(errA, errB)) {
		return "", nil
	}
	kind, changes, err := d.compareCalls(comparer, trimmed(old), trimmed(fresh))
	d.fail(err)
	return kind, changes
}

func (d *differ) compareCalls(comparer *compare.Comparer, old, fresh *tape.Call) (Kind, []compare.Change, error) {
	isCalledByName := old.Method == mcp.CallTool || old.Method == mcp.GetPrompt
	if old.Method != fresh.Method || (isCalledByName && old.Name != fresh.Name) {
		return DifferentCall, []compare.Change{{Path: compare.Path{"label"}, Old: old.Label, New: fresh.Label}}, nil
	}
	if err := comparer.Carry(old, fresh); err != nil {
		return "", nil, err
	}
	defer comparer.Table.AddQuestions(old.Result, fresh.Result) // for later calls: this one replies to earlier questions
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
