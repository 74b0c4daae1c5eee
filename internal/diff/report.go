package diff

import (
	"cmp"
	"encoding/json"

	"github.com/mcptape/mcptape/internal/compare"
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
	DifferentOrder     Kind = "different_order"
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

	namesServer bool // the runs have several
}

// A Row is one place in the alignment. A and B are call numbers, or 0, and Kind is "" if they agree.
type Row struct {
	A, B int
	Kind Kind
	// Difference is nil unless the report lists one for this row.
	Difference *Difference
}

// A RuleNote names a rule, or a kind of --allow.
type RuleNote struct {
	compare.NamedRule
	// OnlyIn is "a" or "b" if the other tape's session lacks the rule.
	OnlyIn string `json:"only_in,omitempty"`
}

// A LetThrough is a rule with the changes that it kept from being differences.
type LetThrough struct {
	RuleNote
	Calls   int     `json:"calls"`
	Changes int     `json:"changes"`
	Example Example `json:"example"`
}

// An Example is the place of a change. Call is its number in the first run.
type Example struct {
	Call  int    `json:"call"`
	Label string `json:"label"`
	Path  string `json:"path"`
}

// A Report is the comparison of two runs.
type Report struct {
	Identical       bool        `json:"identical"`
	A               *Run        `json:"a"`
	B               *Run        `json:"b"`
	FirstDivergence *Difference `json:"first_divergence"`
	// Differences has those of the calls in order, and then those of the handshakes.
	Differences []*Difference `json:"differences"`
	Hints       []string      `json:"hints,omitempty"`

	LetThrough    []LetThrough        `json:"let_through,omitempty"`
	OneSidedRules []RuleNote          `json:"one_sided_rules,omitempty"`
	UnusedRules   []compare.NamedRule `json:"unused_rules,omitempty"`

	// Rows is the whole alignment, if Options.Rows asks for it.
	Rows []Row `json:"-"`
	// Count is how many rows differ, listed or not.
	Count int `json:"-"`

	lanes []lane
	hider *compare.Hider
}

// IsIdentical reports whether the runs have no difference.
func (r *Report) IsIdentical() bool { return r.Identical }

// Unused returns the rules that match nothing.
func (r *Report) Unused() []compare.NamedRule { return r.UnusedRules }

// A finding is a difference before its secrets are hidden.
type finding struct {
	pair
	row     int
	kind    Kind
	changes []compare.Change
}

// list adds a finding to the report.
func (r *Report) list(f finding, hide func(string) string) error {
	a, errA := r.A.shown(f.a, hide)
	b, errB := r.B.shown(f.b, hide)
	difference := &Difference{
		Call:    cmp.Or(f.a.number(), f.b.number()),
		Kind:    f.kind,
		Details: compare.Details(f.changes, hide),
		A:       a,
		B:       b,

		namesServer: len(r.lanes) > 1,
	}
	r.Differences = append(r.Differences, difference)
	r.FirstDivergence = r.Differences[0]
	if r.Rows != nil {
		r.Rows[f.row].Difference = difference
	}
	return cmp.Or(errA, errB)
}

func (r *Run) shown(it *item, hide func(string) string) (json.RawMessage, error) {
	if it == nil {
		return nil, nil
	}
	call, err := r.shelf.load(it)
	if err != nil {
		return nil, err
	}
	encoded, _ := call.MarshalJSON()
	return json.RawMessage(hide(string(encoded))), nil
}

// Hider returns a Hider that has seen every call of both runs. The first use reads them all again.
func (r *Report) Hider(options redact.Options) (*compare.Hider, error) {
	if r.hider != nil {
		return r.hider, nil
	}
	hider := compare.NewHider(options)
	var sources []func(see func(*tape.Call)) error
	for _, l := range r.lanes {
		half := l.client.len() / 2
		sources = append(sources,
			r.callsIn(l.client, 0, half),
			r.callsIn(l.client, half, l.client.len()),
			r.callsIn(l.server, 0, l.server.len()))
	}
	if err := hider.SeeCalls(sources...); err != nil {
		return nil, err
	}
	r.hider = hider
	return hider, nil
}

func (r *Report) callsIn(al *alignment, start, end int) func(see func(*tape.Call)) error {
	return func(see func(*tape.Call)) error {
		for i := start; i < end; i++ {
			p := al.at(i)
			// Equal calls differ only in _meta, which no report of them shows.
			if p.hasSameHashes() {
				p.b = nil
			}
			if err := cmp.Or(r.A.give(p.a, see), r.B.give(p.b, see)); err != nil {
				return err
			}
		}
		return nil
	}
}

// give passes a call to see, unless it is nil.
func (r *Run) give(it *item, see func(*tape.Call)) error {
	if it == nil {
		return nil
	}
	call, err := r.shelf.load(it)
	if err == nil {
		see(call)
	}
	return err
}
