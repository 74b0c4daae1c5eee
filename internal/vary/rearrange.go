package vary

import (
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/subst"
)

func rearrangeLine(recorded, live string, o order, rename subst.Table) string {
	items := splitter{split: o.splitLine, isOrderedInside: true}
	return strings.Join(rearrange(o.unitsOf(recorded), o.unitsOf(live), items, rename), "")
}

// unitKeys returns numbers that are equal for the units of two texts that differ only in what varies.
func unitKeys(recorded, live []string, rename subst.Table) (recordedKeys, liveKeys []uint64) {
	p := pairTexts(recorded, live, rename)
	keysOf := func(units []string, members []member) []uint64 {
		keys := make([]uint64, len(units))
		for i, m := range members {
			keys[i] = mix(p.steadyKey(m), 0)
			if len(m.features) == 0 {
				keys[i] = hashOf(punctuationOf(units[i]))
			}
		}
		return keys
	}
	return keysOf(recorded, p.recorded), keysOf(live, p.live)
}

// punctuationOf leaves out the padding of a unit without words, and the comma that only the last item lacks.
func punctuationOf(unit string) string {
	if unit == "," {
		return unit
	}
	return string(slices.Compact([]rune(strings.TrimSuffix(unit, ","))))
}

// A rearranger puts live units in the recorded order. Nothing tells where a list starts and ends in a
// text such as "Allowed: read, write.", so it tries the places around each stretch that differs.
type rearranger struct {
	splitter
	recorded, live         []string
	recordedKeys, liveKeys []uint64
	rename                 subst.Table
	out                    []string
}

const (
	// sharedEdge is how many units two items may start or end with that are the same in both.
	sharedEdge = 12
	// shortTries is how often a list is looked for in a part of what differs, before all the rest is tried.
	shortTries = 2
)

func rearrange(recorded, live []string, items splitter, rename subst.Table) []string {
	if len(recorded) != len(live) {
		return live
	}
	r := &rearranger{splitter: items, recorded: recorded, live: live, rename: rename}
	r.recordedKeys, r.liveKeys = unitKeys(recorded, live, rename)
	// The whole text is tried first, since its items may differ in nothing but ids that are known.
	if r.tryList(span{End: len(live)}) {
		return r.out
	}
	stretches := r.stretches()
	for len(stretches) > 0 {
		solved := r.tryStretches(stretches)
		if solved == 0 {
			break
		}
		stretches = stretches[solved:]
	}
	return append(r.out, live[len(r.out):]...)
}

// stretches returns the shortest spans that differ, and in which both sides have the same units.
func (r *rearranger) stretches() []span {
	var stretches []span
	var balance uint64
	start := 0
	for i := range r.live {
		if balance == 0 {
			start = i
		}
		balance += r.recordedKeys[i] - r.liveKeys[i]
		if balance == 0 && start < i {
			stretches = append(stretches, span{Start: start, End: i + 1})
		}
	}
	return stretches
}

// tryStretches puts the first list in order, and returns how many of the stretches it covers.
func (r *rearranger) tryStretches(stretches []span) int {
	counts := identity(min(shortTries, len(stretches)-1))
	for _, last := range append(counts, len(stretches)-1) {
		limit := len(r.live)
		if last+1 < len(stretches) {
			limit = stretches[last+1].Start
		}
		starts := edges(stretches[0].Start, len(r.out), -1)
		for _, end := range edges(stretches[last].End, limit, 1) {
			if slices.ContainsFunc(starts, func(start int) bool { return r.tryList(span{Start: start, End: end}) }) {
				return last + 1
			}
		}
	}
	return 0
}

// edges returns the places from one edge of a stretch towards a limit at which the list may end, and the limit.
func edges(from, limit, step int) []int {
	var places []int
	for place := from; place != limit && len(places) < sharedEdge; place += step {
		places = append(places, place)
	}
	return append(places, limit)
}

// tryList adds a span to the output with its items in the recorded order, if both sides have the same ones there.
func (r *rearranger) tryList(s span) bool {
	recorded, live := r.recorded[s.Start:s.End], r.live[s.Start:s.End]
	recordedItems, liveItems := r.split(recorded), r.split(live)
	if len(liveItems) < 2 || len(recordedItems) != len(liveItems) {
		return false
	}
	if r.sumOfItems(r.recordedKeys[s.Start:], recordedItems) != r.sumOfItems(r.liveKeys[s.Start:], liveItems) {
		return false
	}
	partners := pairTexts(joinItems(recorded, recordedItems), joinItems(live, liveItems), r.rename).best()
	r.out = append(r.out, r.live[len(r.out):s.Start]...)
	done := 0
	for i, place := range liveItems {
		item := liveItems[partners[i]]
		r.out = append(r.out, live[done:place.Start]...)
		r.out = append(r.out, live[item.Start:item.End]...)
		done = place.End
	}
	r.out = append(r.out, live[done:]...)
	return true
}

func (r *rearranger) sumOfItems(keys []uint64, items []span) (sum uint64) {
	for _, item := range items {
		var itemKey uint64
		for _, key := range keys[item.Start:item.End] {
			if r.isOrderedInside {
				itemKey = mix(itemKey, 0)
			}
			itemKey += key
		}
		sum += mix(itemKey, 0)
	}
	return sum
}

func joinItems(units []string, items []span) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = strings.Join(units[item.Start:item.End], "\n")
	}
	return texts
}
