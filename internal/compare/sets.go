package compare

import "slices"

// byName compares two lists by a key, if that identifies each of their elements.
func (d *differ) byName(key string, a, b side) bool {
	namesA, indexesA := indexByName(key, a)
	namesB, indexesB := indexByName(key, b)
	hidesName := slices.ContainsFunc(namesA, hasPlaceholder) ||
		(d.BothRecorded && slices.ContainsFunc(namesB, hasPlaceholder))
	if indexesA == nil || indexesB == nil || hidesName {
		return false
	}
	for i, name := range namesA {
		partner, found := indexesB[name]
		if !found {
			partner = None
		}
		d.under(Named{key, name}, a.element(i), b.element(partner))
	}
	for i, name := range namesB {
		if _, found := indexesA[name]; !found {
			d.under(Named{key, name}, side{value: Absent}, b.element(i))
		}
	}
	return true
}

// indexByName returns a nil map unless each element of list has a name of its own under key.
func indexByName(key string, list side) (names []string, indexes map[string]int) {
	indexes = map[string]int{}
	for i, element := range list.value.([]any) {
		object, _ := element.(map[string]any)
		name, isText := object[key].(string)
		_, isTaken := indexes[name]
		if !isText || isTaken {
			return nil, nil
		}
		names = append(names, name)
		indexes[name] = i
	}
	return names, indexes
}

// isUnion reports whether path, in a list of tools, leads to the branches of a schema, whose order means nothing.
func isUnion(path Path) bool {
	if len(path) <= toolDepth+1 || (path[toolDepth] != "inputSchema" && path[toolDepth] != "outputSchema") {
		return false
	}
	last := path[len(path)-1]
	keyword, _ := keywordAt(path[toolDepth+1:])
	return keyword == "" && (last == "anyOf" || last == "oneOf" || last == "allOf")
}

// branches compares two lists as sets. The elements that have no equal are paired in order.
func (d *differ) branches(a, b side) {
	old, fresh := hashes(a.value.([]any)), hashes(b.value.([]any))
	onlyOld, onlyFresh := indexesNotIn(old, fresh), indexesNotIn(fresh, old)
	for i, index := range onlyOld {
		partner := None
		if i < len(onlyFresh) {
			partner = onlyFresh[i]
		}
		d.under(index, a.element(index), b.element(partner))
	}
	for _, index := range onlyFresh[min(len(onlyOld), len(onlyFresh)):] {
		d.under(index, side{value: Absent}, b.element(index))
	}
}

func indexesNotIn(sums, others []uint64) (indexes []int) {
	left := map[uint64]int{}
	for _, sum := range others {
		left[sum]++
	}
	for i, sum := range sums {
		left[sum]--
		if left[sum] < 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
