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

// foldCase makes letters small, and joins a few other characters, which does no harm.
const foldCase = 0x2020202020202020

// slot hashes the low three bytes of a folded word: the multiplier shifts the fourth out.
func slot(folded uint32) uint32 { return folded * 0x9E377900 >> (32 - triggerBits) }

func slotAt(text []byte, i int) uint32 {
	return slot(uint32(binary.LittleEndian.Uint16(text[i:])) | uint32(text[i+2])<<16 | foldCase&0xFFFFFF)
}

// all yields each place that has one of the wanted kinds. Another core takes the second half of a long text.
func (t *triggers) all(text []byte, wanted trigger) iter.Seq2[int, trigger] {
	const worthSharing, mostHeld = 128 << 10, 1 << 16
	return func(yield func(int, trigger) bool) {
		from := 0
		if len(text) >= worthSharing {
			half, later := len(text)/2, make(chan []int, 1)
			go func() { later <- t.collect(text, half, wanted, mostHeld) }()
			places := t.collect(text[:half+2], 0, wanted, mostHeld)
			if more := <-later; len(places) < mostHeld {
				if places = append(places, more...); len(more) < mostHeld {
					from = len(text)
				}
			}
			for _, i := range places {
				if from = max(from, i+1); !yield(i, t[slotAt(text, i)]&wanted) {
					return
				}
			}
		}
		for i, kind := t.next(text, from, wanted); i >= 0 && yield(i, kind); {
			i, kind = t.next(text, i+1, wanted)
		}
	}
}

func (t *triggers) collect(text []byte, from int, wanted trigger, most int) (places []int) {
	for i, _ := t.next(text, from, wanted); i >= 0 && len(places) < most; i, _ = t.next(text, i+1, wanted) {
		places = append(places, i)
	}
	return places
}

// next returns the first place from i on that has one of the wanted kinds, or -1.
func (t *triggers) next(text []byte, i int, wanted trigger) (int, trigger) {
	for i+3 <= len(text) {
		for ; i+8 <= len(text); i += 6 {
			w := binary.LittleEndian.Uint64(text[i:i+8]) | foldCase
			if (t[slot(uint32(w))]|t[slot(uint32(w>>8))]|t[slot(uint32(w>>16))]|t[slot(uint32(w>>24))]|t[slot(uint32(w>>32))]|t[slot(uint32(w>>40))])&wanted != 0 {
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
