package redact

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/mcptape/mcptape/internal/subst"
)

// triggers finds, in one pass over text, the few places where a rule might
// apply: it maps a hash of three bytes, whatever their case, to kinds of rule.
type triggers [1 << triggerBits]trigger

const triggerBits = 14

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
	if len(start) >= 3 {
		t[slotAt([]byte(start[:3]), 0)] |= kind
	}
}

// foldCase turns letters into lower case. It also makes a few other characters equal, which does no harm.
const foldCase = 0x2020202020202020

// slot hashes the low three bytes of a folded word: the multiplier shifts the fourth out.
func slot(folded uint32) uint32 { return folded * 0x9E377900 >> (32 - triggerBits) }

func slotAt(text []byte, i int) uint32 {
	return slot(uint32(binary.LittleEndian.Uint16(text[i:])) | uint32(text[i+2])<<16 | foldCase&0xFFFFFF)
}

// all yields each place that has one of the wanted kinds.
func (t *triggers) all(text []byte, wanted trigger) iter.Seq2[int, trigger] {
	const worthSharing = 128 << 10
	return func(yield func(int, trigger) bool) {
		from := 0
		if len(text) >= worthSharing {
			var places []int
			places, from = t.collectInParallel(text, wanted)
			for _, i := range places {
				if !yield(i, t[slotAt(text, i)]&wanted) {
					return
				}
			}
		}
		i, kind := t.next(text, from, wanted)
		for i >= 0 && yield(i, kind) {
			i, kind = t.next(text, i+1, wanted)
		}
	}
}

// maxCollected bounds the memory for a text that has a trigger at almost every byte.
const maxCollected = 1 << 16

// collectInParallel searches the two halves of text on two cores. If there are too
// many places it returns only the first ones. The search must go on from resume.
func (t *triggers) collectInParallel(text []byte, wanted trigger) (places []int, resume int) {
	half := len(text) / 2
	result := make(chan []int, 1)
	go func() { result <- t.collect(text, half, wanted) }()
	places = t.collect(text[:half+2], 0, wanted) // a trigger is three bytes long
	second := <-result
	if len(places) == maxCollected {
		return places, places[len(places)-1] + 1
	}
	places = append(places, second...)
	if len(second) == maxCollected {
		return places, second[len(second)-1] + 1
	}
	return places, len(text)
}

func (t *triggers) collect(text []byte, from int, wanted trigger) (places []int) {
	for len(places) < maxCollected {
		i, _ := t.next(text, from, wanted)
		if i < 0 {
			break
		}
		places = append(places, i)
		from = i + 1
	}
	return places
}

// next returns the first place from i on that has one of the wanted kinds, or -1.
func (t *triggers) next(text []byte, i int, wanted trigger) (int, trigger) {
	for i+3 <= len(text) {
		// Skip six places at a time while none of them has a trigger.
		for ; i+8 <= len(text); i += 6 {
			w := binary.LittleEndian.Uint64(text[i:i+8]) | foldCase
			kinds := t[slot(uint32(w))] | t[slot(uint32(w>>8))] | t[slot(uint32(w>>16))] |
				t[slot(uint32(w>>24))] | t[slot(uint32(w>>32))] | t[slot(uint32(w>>40))]
			if kinds&wanted != 0 {
				break
			}
		}
		for end := min(i+6, len(text)-2); i < end; i++ {
			if kind := t[slotAt(text, i)] & wanted; kind != 0 {
				return i, kind
			}
		}
	}
	return -1, 0
}
