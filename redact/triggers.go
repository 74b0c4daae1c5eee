package redact

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/mcptape/mcptape/internal/subst"
)

// triggers finds, in one pass over text, the few places where a rule might
// apply: it maps a hash of three bytes, whatever their case, to kinds of rule.
type triggers struct {
	kinds [1 << triggerBits]trigger
	known int // how many slots have triggerKnown; nothing else changes after New
}

const (
	triggerBits   = 14
	triggerLength = 3
)

type trigger uint8

const (
	triggerShape trigger = 1 << iota
	triggerName
	triggerKnown
	triggerPlaceholder
	anyTrigger = triggerShape | triggerName | triggerKnown | triggerPlaceholder
)

func (t *triggers) addBuiltIn() {
	for _, shape := range shapes {
		t.add(shape.prefix, triggerShape)
	}
	// Every built-in secret name contains one of these.
	for part := range strings.FieldsSeq("pas pwd ecr oke key uth ede oki jwt") {
		t.add(part, triggerName)
	}
	t.add(subst.PlaceholderPrefix, triggerPlaceholder)
}

func (t *triggers) add(start string, kind trigger) {
	if len(start) >= triggerLength {
		t.kinds[slotAt([]byte(start[:triggerLength]), 0)] |= kind
	}
}

// addKnown adds the start of a known value, and reports whether there was room. All sessions share the
// table, and with thousands of values nearly every place would have a trigger. A startFilter finds the
// values that do not fit, so those that are too short for one always fit.
func (t *triggers) addKnown(value string) bool {
	const room = 64
	if t.at([]byte(value[:triggerLength]), 0)&triggerKnown != 0 {
		return true
	}
	if t.known >= room && len(value) >= startLength {
		return false
	}
	t.known++
	t.add(value, triggerKnown)
	return true
}

// at returns the kinds of rule that might apply at text[i].
func (t *triggers) at(text []byte, i int) trigger { return t.kinds[slotAt(text, i)] }

// foldCase turns letters into lower case. It also makes a few other characters equal, which does no harm.
const foldCase = 0x2020202020202020

// slot hashes the low three bytes of a folded word: the multiplier shifts the fourth out.
func slot(folded uint32) uint32 { return folded * 0x9E377900 >> (32 - triggerBits) }

func slotAt(text []byte, i int) uint32 {
	return slot(uint32(binary.LittleEndian.Uint16(text[i:])) | uint32(text[i+2])<<16 | foldCase&0xFFFFFF)
}

// next returns the first place from i on that has a trigger, or len(text).
func (t *triggers) next(text []byte, i int) int {
	// Six places at a time.
	for ; i+8 <= len(text); i += 6 {
		w := binary.LittleEndian.Uint64(text[i:i+8]) | foldCase
		k0 := uint64(t.kinds[slot(uint32(w))])
		k1 := uint64(t.kinds[slot(uint32(w>>8))])
		k2 := uint64(t.kinds[slot(uint32(w>>16))])
		k3 := uint64(t.kinds[slot(uint32(w>>24))])
		k4 := uint64(t.kinds[slot(uint32(w>>32))])
		k5 := uint64(t.kinds[slot(uint32(w>>40))])
		if k0|k1|k2|k3|k4|k5 != 0 {
			return i + bits.TrailingZeros64(k0|k1<<8|k2<<16|k3<<24|k4<<32|k5<<40)/8
		}
	}
	for ; i+triggerLength <= len(text); i++ {
		if t.at(text, i) != 0 {
			return i
		}
	}
	return len(text)
}

// A searchedText is a text of which the first places, or none, have been searched for triggers.
type searchedText struct {
	bytes    []byte
	searched int     // how many places
	found    []int32 // those of them that have a trigger
}

// search searches the places of text that have not been searched yet.
func (t *triggers) search(text *searchedText) {
	for i := t.next(text.bytes, text.searched); i < len(text.bytes); i = t.next(text.bytes, i+1) {
		text.found = append(text.found, int32(i))
	}
	text.searched = max(0, len(text.bytes)-triggerLength+1)
}

// take removes and returns the first place of text that has a trigger, or returns its length.
func (t *triggers) take(text *searchedText) int {
	if len(text.found) > 0 {
		i := text.found[0]
		text.found = text.found[1:]
		return int(i)
	}
	i := t.next(text.bytes, text.searched)
	text.searched = i + 1
	return i
}
