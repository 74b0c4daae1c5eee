package subst

// A pairList holds pairs with the same old value, newest first. Like an index, it is never changed.
type pairList struct {
	pair
	earlier *pairList

	// Many tools may mint the same short value, which makes the list long. These fields let most searches be skipped.
	onlyIDs bool
	names   *index // has the key of each short value, alone and with its origin
}

func (l *pairList) with(p pair) *pairList {
	longer := &pairList{pair: p, earlier: l, onlyIDs: p.scope == asID && (l == nil || l.onlyIDs)}
	if l != nil {
		longer.names = l.names
	}
	if p.scope == asID {
		longer.names = longer.names.with(pair{old: p.key}).with(pair{old: p.key + " " + p.origin})
	}
	return longer
}

func (l *pairList) without(p pair) *pairList {
	switch {
	case l == nil:
		return nil
	case l.pair == p:
		return l.earlier
	}
	shorter := *l
	shorter.earlier = l.earlier.without(p)
	return &shorter
}

// find returns the newest pair that is wanted, or nil.
func (l *pairList) find(wanted func(*pair) bool) *pair {
	for ; l != nil; l = l.earlier {
		if wanted(&l.pair) {
			return &l.pair
		}
	}
	return nil
}

// outdatedBy returns the pair that p takes the place of, or nil.
func (l *pairList) outdatedBy(p pair) *pair {
	if l == nil || (p.scope == asID && l.names.pairsOf(p.key+" "+p.origin) == nil) {
		return nil
	}
	return l.find(func(q *pair) bool { return q.origin == p.origin && q.key == p.key })
}

// mayFit is false if no pair of the list fits at a place.
func (l *pairList) mayFit(at place) bool {
	if !l.onlyIDs {
		return true
	}
	hasKey := at.key != "" && l.names.pairsOf(at.key) != nil
	return !at.inNumber && !at.inName && (at.anyID || at.kind != "" || hasKey)
}
