package diff

import (
	"hash/maphash"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/tape"
)

// addPage makes a later page of a list a part of the first page's item.
func (r *reader) addPage(s *session, it *item, call *tape.Call) {
	if !compare.IsPage(call) {
		return
	}
	r.shelf.put(it, call) // its hashes may change, so it could not be found again
	first, continues := s.lists.Add(it, call)
	if !continues {
		return
	}
	it.dropped = true
	first.answer = maphash.Comparable(seed, [2]uint64{first.answer, it.answer})
	if r.shelf.laterPages == nil {
		r.shelf.laterPages = map[int32][]int32{}
	}
	r.shelf.laterPages[first.n] = append(r.shelf.laterPages[first.n], it.n)
}

// loadList loads the pages of a list as one call.
func (s *shelf) loadList(first int32) (*tape.Call, error) {
	var pages []*tape.Call
	for _, n := range append([]int32{first}, s.laterPages[first]...) {
		page, err := s.calls.at(n).Load()
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return compare.JoinPages(pages), nil
}
