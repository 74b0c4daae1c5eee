// Package subst handles values that stand for others. A placeholder stands for a
// hidden secret. A Table turns recorded values into live ones: the working
// directory, ids that a server minted, cursors, and filled-in secrets.
package subst

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// minDistinct is the shortest minted value that is taken for itself wherever it
// stands. A shorter one, such as 7, might be a count or a limit.
const minDistinct = 6

type scope uint8

const (
	anywhere scope = iota
	asPath         // not as part of a longer file name
	asWord         // not as part of a longer word or number
	asID           // only as the whole value of an id key, or as #7 or /7 or "id 7" in text
)

type pair struct {
	old, new string
	scope    scope
	key      string // where a short value was minted
	origin   string // the label of the call that minted it and that key, folded
}

func (p pair) inverse() pair {
	p.old, p.new = p.new, p.old
	return p
}

// A Table is a set of replacements, which are made in one pass, longest first.
// The zero value replaces nothing.
// A copy of a Table does not see what is later added to the original.
type Table struct {
	pairs, inverses *index
	changing        int // how many pairs have a new value that differs from the old one
	opaque          *index
	needsProof      bool // see Cautious
}

func (t *Table) add(p pair) {
	if p.old == "" {
		return
	}
	if outdated := t.pairs.pairsOf(p.old).outdatedBy(p); outdated != nil {
		t.remove(*outdated)
	}
	t.pairs = t.pairs.with(p)
	if p.new != "" {
		t.inverses = t.inverses.with(p.inverse())
	}
	if p.old != p.new {
		t.changing++
	}
}

func (t *Table) remove(p pair) {
	t.pairs = t.pairs.without(p)
	if p.new != "" {
		t.inverses = t.inverses.without(p.inverse())
	}
	if p.old != p.new {
		t.changing--
	}
}

// AddText replaces old wherever it stands.
func (t *Table) AddText(old, new string) { t.add(pair{old: old, new: new}) }

// AddDir replaces one directory with another, in paths and in file URIs. A root
// or a relative directory is left alone, since it would match everywhere.
func (t *Table) AddDir(old, new string) {
	if !isDir(old) || !isDir(new) {
		return
	}
	t.add(pair{old: old, new: new, scope: asPath})
	t.AddURI(old, new)
}

// AddURI replaces one directory with another in the file URIs that spell them differently from a path.
func (t *Table) AddURI(old, new string) {
	if !isDir(old) || !isDir(new) {
		return
	}
	if oldURI, newURI := fileURI(old), fileURI(new); oldURI != "file://"+old || newURI != "file://"+new {
		t.add(pair{old: oldURI, new: newURI, scope: asPath})
	}
}

func isDir(path string) bool {
	isWindows := len(path) > len(`C:\`) && path[1] == ':'
	return isWindows || (len(path) > 1 && (path[0] == '/' || filepath.IsAbs(path)))
}

func fileURI(path string) string {
	if path[0] != '/' {
		path = "/" + strings.ReplaceAll(path, `\`, "/")
	}
	return "file://" + (&url.URL{Path: path}).EscapedPath()
}

// IsDistinct reports whether a minted value is long enough to be taken for itself wherever it stands.
func IsDistinct(value string) bool { return len(value) >= minDistinct }

// AddWord replaces old wherever it is not a part of a longer word or number.
func (t *Table) AddWord(old, new string) { t.add(pair{old: old, new: new, scope: asWord}) }

// AddMinted replaces a value that the call with the label source minted, under key if that is known.
func (t *Table) AddMinted(old, new, key, source string) {
	if IsDistinct(old) {
		t.AddWord(old, new)
	} else {
		t.add(pair{old: old, new: new, scope: asID, key: key, origin: fold(source + " " + key)})
	}
}

// Inverse returns the table that undoes t, but for the opaque values: see KeepOpaque.
func (t Table) Inverse() Table {
	return Table{pairs: t.inverses, inverses: t.pairs, changing: t.changing}
}

// Lookup returns the latest replacement for exactly old, if there is one.
func (t Table) Lookup(old string) (new string, ok bool) {
	if pairs := t.pairs.pairsOf(old); pairs != nil {
		return pairs.new, true
	}
	return "", false
}

// IsIdentity reports whether JSON and Text change nothing.
func (t Table) IsIdentity() bool { return t.changing == 0 }

// HasMinted reports whether text, found under key, holds a minted value that
// has since been replaced. Under another id key, a short value may be chance.
func (t Table) HasMinted(text, key string) bool {
	isMinted := func(p *pair) bool {
		mayBeChance := p.old == text && p.key != key
		return p.scope == asWord || (p.scope == asID && !mayBeChance)
	}
	return len(editsFor(t.find(scalar{text: []byte(text), key: key}, isMinted))) > 0
}

// JSON returns raw with the replacements made in its keys, strings and numbers,
// also inside JSON text.
func (t Table) JSON(raw []byte) []byte {
	if raw == nil || t.IsIdentity() {
		return raw
	}
	return rawjson.Apply(raw, editScalars(raw, func(s scalar) []rawjson.Edit { return editsFor(t.find(s, nil)) }))
}

// Message is JSON for the payload of a message, and also replaces the protocol's
// opaque values in a request. The message's id and method are left alone.
func (t Table) Message(msg []byte) []byte {
	replaced := msg
	if !t.IsIdentity() {
		for _, key := range []string{"params", "result", "error"} {
			replaced = rawjson.EditAt(replaced, []any{key}, t.JSON)
		}
	}
	if t.opaque != nil {
		replaced = t.replaceOpaque(replaced, msg)
	}
	return replaced
}

// Text returns text with the replacements made.
func (t Table) Text(text string) string { return t.Scalar(text, "") }

// Scalar is Text for the value of a key, under which a short id may be found.
func (t Table) Scalar(text, key string) string {
	if t.IsIdentity() {
		return text
	}
	return string(rawjson.Apply([]byte(text), editsFor(t.find(scalar{text: []byte(text), key: key}, nil))))
}

// Matches returns the replacements that JSON would make in raw. Each one's place is that in its own key or value.
func (t Table) Matches(raw []byte) []Match {
	if raw == nil || t.pairs == nil {
		return nil
	}
	var matches []Match
	editScalars(raw, func(s scalar) []rawjson.Edit {
		matches = append(matches, t.find(s, nil)...)
		return nil
	})
	return matches
}

// Occurrences returns the longest old value at each place in text where one starts, whatever stands around it.
func (t Table) Occurrences(text string) []Match {
	var matches []Match
	data := []byte(text)
	newest := func(pairs *pairList) *pair { return &pairs.pair }
	for start := range data {
		if p := t.pairs.longest(data[start:], newest); p != nil {
			matches = append(matches, Match{start, p.old, p.new})
		}
	}
	return matches
}
