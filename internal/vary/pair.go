package vary

import (
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/subst"
)

// unpaired stands for the partner of a member that only one side has.
const unpaired = -1

var seed = maphash.MakeSeed()

func hashOf(text string) uint64 { return maphash.String(seed, text) }
func mix(a, b uint64) uint64    { return maphash.Comparable(seed, [2]uint64{a, b}) }

// A member is an item of a list, a line or a block, reduced to what tells it from the others.
type member struct {
	exact    uint64
	features []feature
}

// A feature is a word or number under a key.
type feature struct {
	hash uint64
	// series is equal for the numbers and times under one key or after one word. It is 0 for other features.
	series uint64
}

func (m *member) add(text, key string) {
	m.exact = mix(m.exact, mix(hashOf(text), hashOf(key)))
	lastWord := ""
	for _, p := range piecesOf(text, key) {
		if !p.isValue() {
			continue
		}
		f := feature{hash: mix(hashOf(p.text), hashOf(key))}
		switch p.kind {
		case clockPiece:
			f.series = hashOf(key)
		case numberPiece:
			f.series = mix(hashOf(key), hashOf(lastWord))
		default:
			lastWord = p.text
		}
		m.features = append(m.features, f)
	}
}

// membersOfNodes describes values, with the ids in them renamed by a table.
func membersOfNodes(nodes []*node, rename subst.Table) []member {
	members := make([]member, len(nodes))
	for i, n := range nodes {
		n.eachScalar(func(scalar *node) {
			key := scalar.key
			if scalar == n.name || (n.name != nil && key == n.name.text) {
				key = "" // it may be a fresh id
			}
			members[i].add(rename.Scalar(scalar.text, scalar.key), rename.Text(key))
		})
	}
	return members
}

func membersOfTexts(texts []string, rename subst.Table) []member {
	members := make([]member, len(texts))
	for i, text := range texts {
		members[i].add(rename.Text(text), "")
	}
	return members
}

// keepsWordOrder reports whether the words that two texts share are in the same order. Then nothing has moved,
// which is the usual case, and much quicker to tell than a pairing is made.
func keepsWordOrder(recorded, live string) bool {
	isBetweenWords := func(r rune) bool { return r < utf8.RuneSelf && !isAlphanumeric(r) }
	words := [2][]string{strings.FieldsFunc(recorded, isBetweenWords), strings.FieldsFunc(live, isBetweenWords)}
	surplus := map[string]int{}
	for side, step := range []int{1, -1} {
		for _, word := range words[side] {
			surplus[word] += step
		}
	}
	isUnshared := func(word string) bool { return surplus[word] != 0 }
	return slices.Equal(slices.DeleteFunc(words[0], isUnshared), slices.DeleteFunc(words[1], isUnshared))
}

// isInPlace reports whether the members of two lists plainly stand in the same places.
func isInPlace(recorded, live *node, rename subst.Table) bool {
	if len(recorded.children) != len(live.children) {
		return false
	}
	wordsOf := func(list *node, rename subst.Table) string {
		var out strings.Builder
		list.eachScalar(func(n *node) { out.WriteString(rename.Scalar(n.text, n.key) + " ") })
		return out.String()
	}
	return len(live.children) < 2 || keepsWordOrder(wordsOf(recorded, subst.Table{}), wordsOf(live, rename))
}

func pairLists(recorded, live *node, rename subst.Table) *pairing {
	return newPairing(membersOfNodes(recorded.children, subst.Table{}), membersOfNodes(live.children, rename))
}

// A pairing finds the live counterpart of each recorded member, before anything is known of what varies in them.
type pairing struct {
	recorded, live []member
	// counts says how often each side has a feature.
	counts map[uint64][2]int
	// noisy has the series in which a value differs. That two others in it are equal may be chance.
	noisy map[uint64]bool
	// partners has the index in live for each recorded member.
	partners []int
	taken    []bool
}

func newPairing(recorded, live []member) *pairing {
	p := &pairing{recorded: recorded, live: live, counts: map[uint64][2]int{}, noisy: map[uint64]bool{}}
	p.eachFeature(func(side int, f feature) {
		counts := p.counts[f.hash]
		counts[side]++
		p.counts[f.hash] = counts
	})
	p.eachFeature(func(_ int, f feature) {
		if f.series != 0 && !p.isShared(f) {
			p.noisy[f.series] = true
		}
	})
	return p
}

func (p *pairing) eachFeature(visit func(side int, f feature)) {
	for side, members := range [][]member{p.recorded, p.live} {
		for _, m := range members {
			for _, f := range m.features {
				visit(side, f)
			}
		}
	}
}

func (p *pairing) isShared(f feature) bool { return p.counts[f.hash][0] == p.counts[f.hash][1] }
func (p *pairing) isSteady(f feature) bool { return p.isShared(f) && !p.noisy[f.series] }

func sumOf(m member, counts func(feature) bool) (sum uint64) {
	for _, f := range m.features {
		if counts(f) {
			sum += f.hash
		}
	}
	return sum
}

// steadyKey is equal for members that differ only in what varies, and in the order of their words.
func (p *pairing) steadyKey(m member) uint64 { return sumOf(m, p.isSteady) }

// best returns the partners that are most alike, wherever they stand.
func (p *pairing) best() []int {
	p.partners = slices.Repeat([]int{unpaired}, len(p.recorded))
	p.taken = make([]bool, len(p.live))
	p.pairBy(func(m member) uint64 { return m.exact })
	p.pairBy(func(m member) uint64 { return sumOf(m, p.isShared) })
	p.pairBy(p.steadyKey)
	p.pairByRareFeatures()
	if len(p.recorded) == len(p.live) {
		p.pairBy(func(member) uint64 { return 0 })
	}
	return p.partners
}

// inPlaceUnlessMoved pairs the members by their places, unless others are more alike in what is steady.
func (p *pairing) inPlaceUnlessMoved() []int {
	if len(p.recorded) != len(p.live) {
		return p.best()
	}
	inPlace := identity(len(p.recorded))
	alike := p.countAlike(inPlace)
	if alike < len(inPlace) && p.countAlike(p.best()) > alike {
		return p.partners
	}
	return inPlace
}

func identity(length int) []int {
	indexes := make([]int, length)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

func (p *pairing) countAlike(partners []int) (count int) {
	for i, partner := range partners {
		if partner != unpaired && p.steadyKey(p.recorded[i]) == p.steadyKey(p.live[partner]) {
			count++
		}
	}
	return count
}

// isPermutation reports whether both sides have exactly the same members.
func (p *pairing) isPermutation() bool {
	var balance uint64
	for _, m := range p.recorded {
		balance += m.exact
	}
	for _, m := range p.live {
		balance -= m.exact
	}
	return balance == 0
}

func (p *pairing) pair(i, partner int) {
	p.partners[i] = partner
	p.taken[partner] = true
}

// pairBy pairs the members that are left and have equal keys, in order.
func (p *pairing) pairBy(keyOf func(member) uint64) {
	waiting := map[uint64][]int{}
	for j, m := range p.live {
		if !p.taken[j] {
			key := keyOf(m)
			waiting[key] = append(waiting[key], j)
		}
	}
	for i, m := range p.recorded {
		if p.partners[i] != unpaired {
			continue
		}
		if key := keyOf(m); len(waiting[key]) > 0 {
			p.pair(i, waiting[key][0])
			waiting[key] = waiting[key][1:]
		}
	}
}

// pairByRareFeatures pairs each member that is left with the one that shares most of the features that no other has.
func (p *pairing) pairByRareFeatures() {
	owners := map[uint64]int{}
	for j, m := range p.live {
		for _, f := range m.features {
			if p.counts[f.hash] == [2]int{1, 1} {
				owners[f.hash] = j
			}
		}
	}
	for i, m := range p.recorded {
		votes := map[int]int{}
		winner := unpaired
		for _, f := range m.features {
			owner, isRare := owners[f.hash]
			if !isRare || p.taken[owner] {
				continue
			}
			votes[owner]++
			if f.series == 0 {
				votes[owner] += 2 // a word is better evidence than a number
			}
			if votes[owner] > votes[winner] {
				winner = owner
			}
		}
		if winner != unpaired && p.partners[i] == unpaired {
			p.pair(i, winner)
		}
	}
}

// pairKeys returns the live counterpart of each member of a recorded object. Keys may be fresh ids, or dates.
func pairKeys(recorded, live *node, rename subst.Table) []int {
	byName := map[string]int{}
	for j, child := range live.children {
		byName[rename.Text(child.name.text)] = j
	}
	lacksKey := slices.ContainsFunc(recorded.children, func(child *node) bool {
		_, found := byName[child.name.text]
		return !found
	})
	partners := make([]int, len(recorded.children))
	taken := make([]bool, len(live.children))
	var leftRecorded, leftLive []int
	for i, child := range recorded.children {
		j, found := byName[child.name.text]
		// When the days move on, most of them are still there, but each stands for another.
		if !found || taken[j] || (lacksKey && hasClockPiece(child.name)) {
			partners[i] = unpaired
			leftRecorded = append(leftRecorded, i)
			continue
		}
		partners[i] = j
		taken[j] = true
	}
	for j, isTaken := range taken {
		if !isTaken {
			leftLive = append(leftLive, j)
		}
	}
	p := newPairing(
		membersOfNodes(pick(recorded.children, leftRecorded), subst.Table{}),
		membersOfNodes(pick(live.children, leftLive), rename),
	)
	for i, partner := range p.inPlaceUnlessMoved() {
		if partner != unpaired {
			partners[leftRecorded[i]] = leftLive[partner]
		}
	}
	return partners
}

func hasClockPiece(n *node) bool {
	return slices.ContainsFunc(piecesOf(n.text, n.key), func(p piece) bool { return p.kind == clockPiece })
}

func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = items[index]
	}
	return picked
}

// inRecordedOrder returns the indexes of the live members in the order of their partners. Those without one come last.
func inRecordedOrder(partners []int, liveCount int) []int {
	order := slices.DeleteFunc(slices.Clone(partners), func(partner int) bool { return partner == unpaired })
	isPlaced := make([]bool, liveCount)
	for _, partner := range order {
		isPlaced[partner] = true
	}
	for j := range liveCount {
		if !isPlaced[j] {
			order = append(order, j)
		}
	}
	return order
}
