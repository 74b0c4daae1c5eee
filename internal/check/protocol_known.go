package check

import (
	"slices"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/tape"
)

// A known is a protocol error on the tape. It excuses one in a live run.
type known struct {
	*fault
	// nearby is the other place that it may have had, since a stable tape moves it.
	nearby *tape.Call
	// floats means that the tape does not tie it to a call that is played.
	floats bool
	// isIdle means that no call was in flight.
	isIdle bool
	isUsed bool
}

// A spot is a wording or a kind of fault, in one place.
type spot struct {
	text  string
	place *tape.Call
}

// knownFaults are the protocol errors of a recorded session, by what they may excuse.
type knownFaults struct {
	watch *protocolWatch

	byWording, byKind map[spot][]*known
	floating          map[string][]*known // by wording
	// byOpening has the stray lines, which a server that logs in the background writes sooner or later.
	byOpening map[string][]*known
	// recurs has the wordings that may come anywhere, any number of times.
	recurs map[string]bool
	// places counts the places that have each kind.
	places map[string]int
}

func knownFaultsOf(session *input.Session, watch *protocolWatch) *knownFaults {
	k := &knownFaults{
		watch:     watch,
		byWording: map[spot][]*known{},
		byKind:    map[spot][]*known{},
		floating:  map[string][]*known{},
		byOpening: map[string][]*known{},
		recurs:    map[string]bool{},
		places:    map[string]int{},
	}
	isPlayed := map[*tape.Call]bool{nil: true}
	for _, recorded := range watch.recordedOf {
		isPlayed[recorded] = true
	}
	for _, f := range readFaults(session) {
		here := spot{f.wording, f.place}
		// What an idle server repeats, it sends on a timer.
		alike := k.byWording[here]
		isOnTimer := f.isIdle && len(alike) > 0 && alike[len(alike)-1].isIdle
		if isOnTimer || f.InDeclaration {
			k.recurs[f.wording] = true
		}
		if k.byKind[spot{f.Kind, f.place}] == nil {
			k.places[f.Kind]++
		}
		f.addTo(k.byWording, here)
		f.addTo(k.byKind, spot{f.Kind, f.place})
		if f.nearby != f.place {
			f.addTo(k.byWording, spot{f.wording, f.nearby})
		}
		if f.nearby == nil && f.place != nil {
			f.addTo(k.byKind, spot{f.Kind, nil})
		}
		if f.Part.Role == tape.Malformed {
			k.byOpening[f.opening()] = append(k.byOpening[f.opening()], f)
		}
		if f.floats || !isPlayed[f.place] || !isPlayed[f.nearby] {
			k.floating[f.wording] = append(k.floating[f.wording], f)
		}
	}
	return k
}

func (f *known) addTo(index map[spot][]*known, at spot) { index[at] = append(index[at], f) }

// newOnes returns the live faults that the tape does not excuse. The closest matches are made first.
func (k *knownFaults) newOnes(live []*fault) []*fault {
	var left []*fault
	isMatched := map[spot]bool{}
	for _, f := range live {
		here := spot{f.wording, f.place}
		// One match covers them all, since how often a call logs the same thing may vary.
		if use(k.byWording, here, f.count) > 0 {
			isMatched[here] = true
		}
		if !isMatched[here] && !k.recurs[f.wording] && !k.mayBeForOwnRequest(f) {
			left = append(left, new(*f))
		}
	}
	for _, f := range left {
		f.count -= use(k.floating, f.wording, f.count)
	}
	for _, f := range left {
		f.count -= use(k.byOpening, f.opening(), f.count)
	}
	for _, f := range left {
		f.count -= use(k.byKind, spot{f.Kind, f.place}, f.count)
	}
	return slices.DeleteFunc(left, func(f *fault) bool { return f.count == 0 })
}

// mayBeForOwnRequest reports whether a fault came with a request that the
// tape has no answer to, from a server that had such faults with other requests.
func (k *knownFaults) mayBeForOwnRequest(f *fault) bool {
	if f.after == nil || k.watch.recordedOf[f.after] != nil || answersClient(f.Part) {
		return false
	}
	if mcp.IsHandshake(f.after.Method) {
		return k.places[f.Kind] > 0
	}
	return k.places[f.Kind] > 1
}

// use takes up to count unused faults from one list of an index, and returns how many it got.
func use[K comparable](index map[K][]*known, key K, count int) (used int) {
	list := index[key]
	for used < count && len(list) > 0 {
		if !list[0].isUsed {
			list[0].isUsed = true
			used++
		}
		list = list[1:]
		index[key] = list
	}
	return used
}
