package diff

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/vary"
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
	log          *ruleLog
	// unusedGiven has the rules for all sessions that have matched nothing so far, and unusedOwn each session's own.
	unusedGiven []compare.Rule
	unusedOwn   map[*session][]compare.Rule
	err         error
}

// Compare compares two runs. Only b may come from Skim.
func Compare(a, b *Run, options Options) (*Report, error) {
	d := newDiffer(a, b, options, slices.Clone(options.Settings.Given))
	report, findings := d.compare()
	return report, d.describe(report, findings, append(d.unusedGiven, d.unusedOnTapes()...))
}

func newDiffer(a, b *Run, options Options, unusedGiven []compare.Rule) *differ {
	return &differ{
		Options: options, a: a, b: b,
		comparers:    map[[2]*session]*compare.Comparer{},
		fingerprints: map[*item]uint64{},
		log:          newRuleLog(options.Settings.Given),
		unusedGiven:  unusedGiven,
		unusedOwn:    map[*session][]compare.Rule{},
	}
}

// compare returns a report with only its verdict, and the differences to list in it.
func (d *differ) compare() (*Report, []finding) {
	report := &Report{A: d.a, B: d.b, Differences: []*Difference{}}
	report.lanes = d.alignServers()
	findings := d.judgeAll(report)
	d.findUnused(report)
	report.Identical = report.Count == 0
	if !d.All {
		findings = findings[:min(len(findings), 1)]
	}
	return report, findings
}

// describe adds to a report all that it quotes, with the secrets hidden.
func (d *differ) describe(report *Report, findings []finding, unused []compare.Rule) error {
	tallies := slices.DeleteFunc(d.log.tallies, func(t *tally) bool { return !t.isWorthTelling() })
	if len(findings)+len(tallies)+len(unused) == 0 || d.err != nil {
		return d.err
	}
	isRough := d.hasRoughList || slices.ContainsFunc(report.lanes, lane.isRough)
	if isRough && !report.Identical {
		report.Hints = append(report.Hints, compare.RoughAlignment)
	}
	hider, err := report.Hider(d.Redact)
	if err != nil {
		return err
	}
	for _, f := range findings {
		if err := report.list(f, hider.Text); err != nil {
			return err
		}
	}
	for _, t := range tallies {
		t.addTo(report, hider.Text)
	}
	report.UnusedRules = compare.NameRules(unused, hider.Text)
	return nil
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
		p := al.at(i)
		switch {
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
		rulesOfA := a.rules
		settings := d.Settings
		if !slices.EqualFunc(a.rules, b.rules, func(x, y *tape.Line) bool { return *x.Rule == *y.Rule }) {
			rulesOfA = vary.Uncontradicted(a.rules, b.rules)
			var err error
			settings, err = settings.With(vary.Uncontradicted(b.rules, a.rules), d.b.file)
			d.fail(err)
		}
		comparer, err := settings.For(a.Session, rulesOfA, d.a.file, input.Cwd(b.Session))
		comparer.BothRecorded = true
		comparer.Varying.Clock.Started = b.started
		comparer.OnRoughAlignment = func() { d.hasRoughList = true }
		d.log.startAudit(&comparer, a.named, b.named)
		d.comparers[key] = &comparer
		d.fail(err)
	}
	return d.comparers[key]
}
