package subst

import (
	"bytes"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// A Match is an old value of a Table that was found in a text.
type Match struct {
	Start    int
	Old, New string
}

func editsFor(matches []Match) []rawjson.Edit {
	var edits []rawjson.Edit
	for _, m := range matches {
		if m.Old != m.New {
			edits = append(edits, rawjson.Edit{Start: m.Start, End: m.Start + len(m.Old), Text: m.New})
		}
	}
	return edits
}

// A scalar is the text of one key, string or number, with the key that it is the value of.
type scalar struct {
	text     []byte
	key      string
	isNumber bool
}

// EditTexts returns the JSON raw with the edits that editsOf gives for each key and string, also inside JSON text.
// It gives editsOf the key that a string is under.
func EditTexts(raw []byte, editsOf func(text []byte, key string) []rawjson.Edit) []byte {
	return rawjson.Apply(raw, editScalars(raw, func(s scalar) []rawjson.Edit {
		if s.isNumber {
			return nil
		}
		return editsOf(s.text, s.key)
	}))
}

// editScalars returns the edits of raw that make the edits that editsOf gives for each scalar, also inside JSON text.
func editScalars(raw []byte, editsOf func(scalar) []rawjson.Edit) (edits []rawjson.Edit) {
	s := rawjson.ScanEnvelope(raw)
	var walk func(key string)
	walk = func(key string) {
		switch s.Peek() {
		case '{':
			keyFrom := s.Offset()
			s.Object(func(key []byte) {
				start := keyFrom + bytes.IndexByte(raw[keyFrom:], '"')
				quoted := raw[start : bytes.LastIndexByte(raw[:s.Offset()], '"')+1]
				edits = rawjson.Requote(edits, quoted, start, editsOf(scalar{text: key}))
				walk(string(key))
				keyFrom = s.Offset()
			})
		case '[':
			s.Array(func() { walk(key) })
		default:
			value := s.Value()
			edits = appendValueEdits(edits, value, s.Offset()-len(value), key, editsOf)
		}
	}
	walk("")
	return edits
}

func appendValueEdits(
	edits []rawjson.Edit, value []byte, offset int, key string, editsOf func(scalar) []rawjson.Edit,
) []rawjson.Edit {
	if rawjson.IsNumber(value) {
		for _, e := range editsOf(scalar{text: value, key: key, isNumber: true}) {
			if rawjson.IsNumber([]byte(e.Text)) && rawjson.Check([]byte(e.Text)) == nil {
				return append(edits, rawjson.Edit{Start: offset, End: offset + len(value), Text: e.Text})
			}
		}
		return edits
	}
	text := rawjson.Text(value)
	if rawjson.IsDocument(text) {
		return rawjson.Requote(edits, value, offset, editScalars(text, editsOf))
	}
	return rawjson.Requote(edits, value, offset, editsOf(scalar{text: text, key: key}))
}

// find returns the old values in s, in order and without overlaps. If wanted is set, only its pairs count.
func (t Table) find(s scalar, wanted func(*pair) bool) []Match {
	start := t.pairs.skip(s.text)
	if start == len(s.text) {
		return nil
	}
	firstURL := bytes.Index(s.text, []byte("://"))
	choose := func(pairs *pairList) *pair {
		at := placeIn(s, start, start+len(pairs.old), firstURL)
		if !pairs.mayFit(at) {
			return nil
		}
		return pairs.find(func(p *pair) bool {
			if !at.fits(p) || (wanted != nil && !wanted(p)) {
				return false
			}
			return p.scope != asPath || isReallyDir(s, start, start+len(p.old), t.needsProof)
		})
	}
	var matches []Match
	for start < len(s.text) {
		if p := t.pairs.longest(s.text[start:], choose); p != nil {
			matches = append(matches, Match{start, p.old, p.new})
			start += len(p.old)
		} else {
			start++
		}
		start += t.pairs.skip(s.text[start:])
	}
	return matches
}

// A place is what the surroundings of an old value say about it.
type place struct {
	inNumber bool // it is only a part of a number
	inWord   bool
	inName   bool // it goes on, as /app does in /app-old

	// What makes a short value an id: the key of which it is the whole value, a kind
	// such as the "user" of user_id, or a mark such as # that any id may follow.
	key   string
	kind  string
	anyID bool
}

func placeIn(s scalar, start, end, firstURL int) place {
	before, after := s.text[:start], s.text[end:]
	isWhole := len(before)+len(after) == 0
	joinsBefore := len(before) > 0 && isWordByte(before[len(before)-1])
	joinsAfter := len(after) > 0 && isWordByte(after[0])
	at := place{inNumber: s.isNumber && !isWhole, inWord: joinsBefore || joinsAfter, inName: continuesName(after)}
	followsURL := firstURL >= 0 && firstURL+len("://") <= start
	switch {
	case at.inWord:
	case isWhole:
		at.key = s.key
		at.kind, at.anyID = kindOfID(s.key)
	case bytes.HasSuffix(before, []byte("#")), followsURL && bytes.HasSuffix(before, []byte("/")):
		at.anyID = true
	default:
		at.kind, at.anyID = kindOfID(lastWord(before))
	}
	return at
}

func (at place) fits(p *pair) bool {
	switch {
	case at.inNumber:
		return false
	case p.scope == anywhere:
		return true
	case p.scope == asWord:
		return !at.inWord
	case at.inWord || at.inName:
		return false
	case p.scope == asPath:
		return true
	}
	// Counters collide: user 1 is not project 1.
	return at.anyID || (at.key != "" && at.key == p.key) || (at.kind != "" && strings.Contains(p.origin, at.kind))
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c >= 0x80 }

// continuesName tells /app-old and /app.bak from "in /app." at the end of a sentence.
func continuesName(after []byte) bool {
	rest := bytes.TrimLeft(after, "-_.")
	return len(rest) < len(after) && len(rest) > 0 && isWordByte(rest[0])
}

// kindOfID returns "user" for a name such as user_id or userIds. Under a plain "id", any kind of id may stand.
func kindOfID(name string) (kind string, anyID bool) {
	name = strings.TrimSuffix(name, "s")
	for _, suffix := range []string{"_id", "Id", "ID"} {
		if kind, ok := strings.CutSuffix(name, suffix); ok {
			return fold(kind), fold(kind) == ""
		}
	}
	return "", name == "id"
}

var withoutSeparators = strings.NewReplacer("_", "", "-", "")

func fold(name string) string { return strings.ToLower(withoutSeparators.Replace(name)) }

// lastWord returns the word that leads to a value, such as the "id" of "id: ".
func lastWord(before []byte) string {
	const longest = 32
	words := bytes.Fields(bytes.TrimRight(before[max(0, len(before)-longest):], " :="))
	if len(words) == 0 {
		return ""
	}
	return string(words[len(words)-1])
}
