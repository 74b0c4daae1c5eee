// Package subst handles values that stand for others. A placeholder stands for a
// hidden secret. A Table turns recorded values into live ones: the working
// directory, ids that a server minted, cursors, and filled-in secrets.
package subst

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// minDistinct is the shortest minted value that is taken for itself wherever it
// stands. A shorter one, such as 7, might be a count or a limit.
const minDistinct = 6

// StableCwd stands for the working directory in a stable tape.
const StableCwd = "/mcptape/cwd"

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
	source   string // the label of the call that minted it
}

// A Table is a set of replacements, which are made in one pass, longest first.
// The zero value replaces nothing.
// A copy of a Table does not see what is later added to the original.
type Table struct {
	pairs  []pair
	opaque *opaquePair
}

func (t *Table) add(p pair) {
	if p.old == "" {
		return
	}
	isOutdated := func(q pair) bool { return q.old == p.old && q.key == p.key && q.source == p.source }
	t.pairs = slices.DeleteFunc(slices.Clone(t.pairs), isOutdated)
	i, _ := slices.BinarySearchFunc(t.pairs, p, func(a, b pair) int { return len(b.old) - len(a.old) })
	t.pairs = slices.Insert(t.pairs, i, p)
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

// AddMinted replaces a value that the call with the label source minted, under key if that is known.
func (t *Table) AddMinted(old, new, key, source string) {
	if len(old) >= minDistinct {
		t.add(pair{old: old, new: new, scope: asWord})
	} else {
		t.add(pair{old: old, new: new, scope: asID, key: key, source: source})
	}
}

// Inverse returns the table that undoes t, but for the opaque values: see KeepOpaque.
func (t Table) Inverse() Table {
	var inverse Table
	for _, p := range t.pairs {
		p.old, p.new = p.new, p.old
		inverse.add(p)
	}
	return inverse
}

// Olds returns the values that the table replaces.
func (t Table) Olds() []string {
	olds := make([]string, len(t.pairs))
	for i, p := range t.pairs {
		olds[i] = p.old
	}
	return olds
}

// IsIdentity reports whether JSON and Text change nothing.
func (t Table) IsIdentity() bool {
	return !slices.ContainsFunc(t.pairs, func(p pair) bool { return p.old != p.new })
}

// HasMinted reports whether text, found under key, holds a minted value that
// has since been replaced. Under another id key, a short value may be chance.
func (t Table) HasMinted(text, key string) bool {
	minted := Table{pairs: slices.DeleteFunc(slices.Clone(t.pairs), func(p pair) bool {
		return p.scope != asWord && (p.scope != asID || (p.old == text && p.key != key))
	})}
	return len(minted.textEdits([]byte(text), key)) > 0
}

// JSON returns raw with the replacements made in its keys, strings and numbers,
// also inside JSON text.
func (t Table) JSON(raw []byte) []byte {
	if raw == nil || t.IsIdentity() {
		return raw
	}
	return rawjson.Apply(raw, t.edits(raw))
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
func (t Table) Text(text string) string {
	return string(rawjson.Apply([]byte(text), t.textEdits([]byte(text), "")))
}

func (t Table) edits(raw []byte) (edits []rawjson.Edit) {
	s := rawjson.Scan(raw)
	var walk func(key string)
	walk = func(key string) {
		switch s.Peek() {
		case '{':
			keyFrom := s.Offset()
			s.Object(func(key []byte) {
				start := keyFrom + bytes.IndexByte(raw[keyFrom:], '"')
				quoted := raw[start : bytes.LastIndexByte(raw[:s.Offset()], '"')+1]
				edits = rawjson.Requote(edits, quoted, start, t.textEdits(key, ""))
				walk(string(key))
				keyFrom = s.Offset()
			})
		case '[':
			s.Array(func() { walk(key) })
		default:
			value := s.Value()
			edits = t.scalarEdits(edits, value, s.Offset()-len(value), key)
		}
	}
	walk("")
	return edits
}

func (t Table) scalarEdits(edits []rawjson.Edit, value []byte, offset int, key string) []rawjson.Edit {
	if rawjson.IsNumber(value) {
		for _, e := range t.textEdits(value, key) {
			if e.End-e.Start == len(value) && rawjson.IsNumber([]byte(e.Text)) && rawjson.Check([]byte(e.Text)) == nil {
				return append(edits, rawjson.Edit{Start: offset, End: offset + len(value), Text: e.Text})
			}
		}
		return edits
	}
	text := rawjson.Text(value)
	if rawjson.IsDocument(text) {
		return rawjson.Requote(edits, value, offset, t.edits(text))
	}
	return rawjson.Requote(edits, value, offset, t.textEdits(text, key))
}

func (t Table) textEdits(text []byte, key string) []rawjson.Edit {
	var found []rawjson.Edit
	for _, p := range t.pairs {
		for start := 0; ; start++ {
			i := bytes.Index(text[start:], []byte(p.old))
			if i < 0 {
				break
			}
			start += i
			if p.fits(text[:start], text[start+len(p.old):], key) {
				found = append(found, rawjson.Edit{Start: start, End: start + len(p.old), Text: p.new})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b rawjson.Edit) int { return a.Start - b.Start })
	end := 0
	return slices.DeleteFunc(found, func(e rawjson.Edit) bool {
		if e.Start < end {
			return true
		}
		end = e.End
		return string(text[e.Start:e.End]) == e.Text
	})
}

func (p pair) fits(before, after []byte, key string) bool {
	joinsBefore := len(before) > 0 && isWordByte(before[len(before)-1])
	joinsAfter := len(after) > 0 && isWordByte(after[0])
	switch p.scope {
	case asPath:
		return !joinsBefore && !joinsAfter && !continuesName(after)
	case asWord:
		return !joinsBefore && !joinsAfter
	case asID:
		if len(before)+len(after) == 0 {
			return key != "" && (key == p.key || p.isNamedBy(key))
		}
		return !joinsBefore && !joinsAfter && !continuesName(after) && p.isLedToBy(before)
	}
	return true
}

func isWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c >= 0x80 }

// continuesName tells /app-old and /app.bak from "in /app." at the end of a sentence.
func continuesName(after []byte) bool {
	rest := bytes.TrimLeft(after, "-_.")
	return len(rest) < len(after) && len(rest) > 0 && isWordByte(rest[0])
}

// isNamedBy reports whether key is one for this kind of id. Counters collide: user 1 is not project 1.
func (p pair) isNamedBy(key string) bool {
	fold := func(name string) string { return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name)) }
	key = strings.TrimSuffix(key, "s")
	for _, suffix := range []string{"_id", "Id", "ID"} {
		if kind, ok := strings.CutSuffix(key, suffix); ok {
			return strings.Contains(fold(p.source+" "+p.key), fold(kind))
		}
	}
	return key == "id"
}

func (p pair) isLedToBy(before []byte) bool {
	if bytes.HasSuffix(before, []byte("#")) || (bytes.HasSuffix(before, []byte("/")) && bytes.Contains(before, []byte("://"))) {
		return true
	}
	words := bytes.Fields(bytes.TrimRight(before[max(0, len(before)-32):], " :="))
	return len(words) > 0 && p.isNamedBy(string(words[len(words)-1]))
}
