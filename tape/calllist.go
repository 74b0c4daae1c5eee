package tape

import "iter"

// A callList holds calls in the order that they were added, and removes any of
// them in constant time. Unlike container/list, it allocates nothing.
type callList struct {
	oldest, newest *link
	size           int
}

// A link is a call's place in one list. The zero link is in none.
type link struct {
	call         *Call
	older, newer *link
}

// callOrNil returns the link's call, or nil past the end of a list.
func (k *link) callOrNil() *Call {
	if k == nil {
		return nil
	}
	return k.call
}

func (l *callList) add(k *link, call *Call) {
	*k = link{call: call, older: l.newest}
	if l.newest == nil {
		l.oldest = k
	} else {
		l.newest.newer = k
	}
	l.newest = k
	l.size++
}

// remove takes k out of the list, if it is still there.
func (l *callList) remove(k *link) {
	if k.call == nil {
		return
	}
	if k.older == nil {
		l.oldest = k.newer
	} else {
		k.older.newer = k.newer
	}
	if k.newer == nil {
		l.newest = k.older
	} else {
		k.newer.older = k.older
	}
	*k = link{}
	l.size--
}

// all yields the calls, oldest first. The loop may remove the call that it was given.
func (l *callList) all() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for k := l.oldest; k.callOrNil() != nil; {
			next := k.newer
			if !yield(k.call) {
				return
			}
			k = next
		}
	}
}
