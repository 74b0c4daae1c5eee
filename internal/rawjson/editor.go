package rawjson

import "bytes"

// EditAt returns raw with edit applied to the value at a jq path of keys and
// indexes. The path may lead into JSON text; if it leads nowhere, raw is kept.
func EditAt(raw []byte, path []any, edit func(value []byte) []byte) []byte {
	editor := NewEditor(raw)
	editor.EditAt(path, edit)
	return editor.Bytes()
}

// An Editor makes many edits to one value, without scanning it again for each.
type Editor struct {
	raw        []byte
	start, end int // of the value in its parent
	visited    bool
	parts      *parts // nil until a path leads into the value
}

// parts are what a value holds.
type parts struct {
	text     *Editor          // of a string that holds JSON
	children []Editor         // of an array or object
	byKey    map[string][]int // of an object, which may repeat a key
}

// NewEditor returns an Editor for the valid JSON raw, which it does not change.
func NewEditor(raw []byte) *Editor { return &Editor{raw: raw} }

// EditAt is the function EditAt, for the value as earlier edits have left it.
func (e *Editor) EditAt(path []any, edit func(value []byte) []byte) {
	e.visited = true
	if len(path) == 0 {
		e.raw = edit(e.Bytes())
		e.parts = nil
		return
	}
	if e.parts == nil {
		e.parts = partsOf(e.raw)
	}
	if e.parts.text != nil {
		e.parts.text.EditAt(path, edit)
		return
	}
	switch step := path[0].(type) {
	case string:
		for _, i := range e.parts.byKey[step] {
			e.parts.children[i].EditAt(path[1:], edit)
		}
	case int:
		if e.parts.byKey == nil && 0 <= step && step < len(e.parts.children) {
			e.parts.children[step].EditAt(path[1:], edit)
		}
	}
}

func partsOf(raw []byte) *parts {
	if text := Text(raw); IsDocument(text) {
		return &parts{text: NewEditor(text)}
	}
	p := &parts{}
	s := Scan(raw)
	addChild := func() {
		value := s.Value()
		p.children = append(p.children, Editor{raw: value, start: s.pos - len(value), end: s.pos})
	}
	switch s.Peek() {
	case '[':
		s.Array(addChild)
	case '{':
		p.byKey = map[string][]int{}
		s.Object(func(key []byte) {
			p.byKey[string(key)] = append(p.byKey[string(key)], len(p.children))
			addChild()
		})
	}
	return p
}

// Bytes returns the value with its edits.
func (e *Editor) Bytes() []byte {
	if e.parts == nil {
		return e.raw
	}
	if e.parts.text != nil {
		if edited := e.parts.text.Bytes(); !bytes.Equal(edited, Text(e.raw)) {
			return AppendQuote(nil, edited)
		}
		return e.raw
	}
	var edits []Edit
	for _, child := range e.parts.children {
		if child.visited {
			edits = append(edits, Edit{child.start, child.end, string(child.Bytes())})
		}
	}
	return Apply(e.raw, edits)
}
