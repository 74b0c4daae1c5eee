package replay

import (
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// topics holds the recordings by topic, for the requests that no hash finds.
type topics struct {
	byTopic  map[topic]*recordings
	patterns compare.Patterns // the labels that stand for others
}

// recordings are the entries of one topic. Each tier is indexed when a request first gets that far.
type recordings struct {
	entries []*entry
	tiers   [tierCount]*tierIndex
}

// A tier is one way in which a request may equal a recording. The tiers are tried in order.
type tier int

const (
	withCurrentPaths tier = iota
	byPatterns
	underRules // has every entry, and so also serves to find the nearest
	tierCount
)

type tierIndex struct {
	views []*view
	byKey map[viewKey][]*view
	err   error // why it could not be built
}

type viewKey struct {
	rules  *filter.Rules
	status tape.Status
}

// A view indexes the recordings that one form of a live request is compared with.
type view struct {
	rules *filter.Rules
	// answer is lent to the live call, which has none yet, since a rule may select calls by their answers.
	answer answer
	index  compare.Index
	// These are by the number in the index.
	groups     []group
	precisions []compare.Precision
}

// An answer is how a call ended.
type answer struct {
	status      tape.Status
	result, err []byte
}

func answerOf(call *tape.Call) answer { return answer{call.Status, call.Result, call.Error} }

// given returns a copy of call that has this answer.
func (a answer) given(call *tape.Call) *tape.Call {
	answered := *call
	answered.Status = a.status
	answered.Result = a.result
	answered.Error = a.err
	return &answered
}

var noRules = &filter.Rules{}

func (v *view) outline(call *tape.Call) (*compare.Outline, error) {
	comparer := compare.Comparer{Rules: *v.rules}
	return comparer.Outline(v.answer.given(call))
}

// viewsFor returns the views of a tier whose labels equal the request's, apart from moved paths and placeholders.
func (s *Server) viewsFor(r request, t tier) ([]*view, error) {
	if s.topics == nil {
		s.topics = sortIntoTopics(s.entries)
	}
	labels := append(s.topics.patterns.Matching(r.Label), r.Label)
	slices.Sort(labels)
	var views []*view
	for _, label := range slices.Compact(labels) {
		recorded := s.topics.byTopic[topic{label, r.modern}]
		if recorded == nil {
			continue
		}
		if recorded.tiers[t] == nil {
			recorded.tiers[t] = indexTier(recorded.entries, t)
		}
		if err := recorded.tiers[t].err; err != nil {
			return nil, err
		}
		views = append(views, recorded.tiers[t].views...)
	}
	return views, nil
}

func sortIntoTopics(entries []*entry) *topics {
	t := &topics{byTopic: map[topic]*recordings{}}
	byOrigin := map[*origin][]*recordings{}
	for _, e := range entries {
		if byOrigin[e.origin] == nil {
			byOrigin[e.origin] = t.recordingsOf(e.origin)
		}
		for _, recorded := range byOrigin[e.origin] {
			recorded.entries = append(recorded.entries, e)
		}
	}
	return t
}

// recordingsOf returns the topic of a recorded label, and also that of the label with current paths.
func (t *topics) recordingsOf(o *origin) (all []*recordings) {
	for _, label := range slices.Compact([]string{o.label, o.session.dir.toCurrent.Text(o.label)}) {
		key := topic{t.patterns.Add(label), o.modern}
		if t.byTopic[key] == nil {
			t.byTopic[key] = &recordings{}
		}
		all = append(all, t.byTopic[key])
	}
	return all
}

// indexTier reads and normalizes, once, each of the entries that belong to a tier.
func indexTier(entries []*entry, t tier) *tierIndex {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !t.has(e) })
	slices.SortFunc(entries, byRecordedOrder)
	index := &tierIndex{byKey: map[viewKey][]*view{}}
	for _, e := range entries {
		rules := noRules
		if t == underRules {
			rules = e.session.rules
		}
		if err := index.add(e, rules); err != nil {
			return &tierIndex{err: err}
		}
	}
	return index
}

func (t tier) has(e *entry) bool {
	switch t {
	case withCurrentPaths:
		return e.session.dir.hasMoved && !e.hasPattern
	case byPatterns:
		return e.hasPattern
	}
	return true
}

// add indexes a recording as it is, and with current paths, since a client may send either.
func (x *tierIndex) add(e *entry, rules *filter.Rules) error {
	call, err := e.call.Load()
	if err != nil {
		return err
	}
	if rules.IsZero() {
		call = answer{status: call.Status}.given(call) // nothing looks at its payload
	}
	forms := []*tape.Call{e.session.comparer().Translate(call)}
	if !slices.Equal(forms[0].Params, call.Params) {
		forms = append(forms, call)
	}
	for _, form := range forms {
		v, outline, err := x.viewOf(form, rules)
		if err != nil {
			return err
		}
		number := v.index.Add(outline)
		if number == len(v.groups) {
			v.groups = append(v.groups, nil)
			v.precisions = append(v.precisions, outline.Precision())
		}
		if g := v.groups[number]; len(g) == 0 || g[len(g)-1] != e {
			v.groups[number] = append(g, e)
		}
	}
	return nil
}

// viewOf returns a call's outline, and a view whose answer gives the call that outline.
// The first view of a status has no payload, which is enough for nearly all rules.
func (x *tierIndex) viewOf(call *tape.Call, rules *filter.Rules) (*view, *compare.Outline, error) {
	key := viewKey{rules, call.Status}
	if x.byKey[key] == nil {
		x.addView(key, &view{rules: rules, answer: answer{status: call.Status}})
	}
	own := &view{rules: rules, answer: answerOf(call)}
	outline, err := own.outline(call)
	if err != nil || rules.IsZero() {
		return x.byKey[key][0], outline, err
	}
	for _, v := range x.byKey[key] {
		if other, err := v.outline(call); err == nil && other.Equal(outline) {
			return v, outline, nil
		}
	}
	x.addView(key, own)
	return own, outline, nil
}

func (x *tierIndex) addView(key viewKey, v *view) {
	x.byKey[key] = append(x.byKey[key], v)
	x.views = append(x.views, v)
}

// search has s judge the view's recordings for a request.
func (v *view) search(r request, s compare.Search) error {
	if len(v.groups) == 0 {
		return nil
	}
	outline, err := v.outline(r.Call)
	if err == nil {
		v.index.Search(outline, s)
	}
	return err
}

// difference returns a recorded call, and how a request differs from it. Unlike in a check,
// opaque values such as cursors count, because the client got them from this tape.
func (v *view) difference(e *entry, r request) (*tape.Call, []compare.Change, error) {
	recorded, err := e.call.Load()
	if err != nil {
		return nil, nil, err
	}
	if v.rules.IsZero() {
		recorded = v.answer.given(recorded) // which saves decoding its payload
	}
	comparer := e.session.comparer()
	comparer.Rules = *v.rules
	live := answerOf(recorded).given(r.Call)
	changes, err := comparer.Requests(recorded, live)
	return recorded, append(changes, compare.OpaqueChanges(recorded, live)...), err
}
