package rawjson

import (
	"bytes"
	"slices"
)

// An Edit replaces the bytes from Start up to End with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns data with edits made, or data itself if there are none.
// The edits must be in order and must not overlap.
func Apply(data []byte, edits []Edit) []byte {
	if len(edits) == 0 {
		return data
	}
	out := make([]byte, 0, len(data)+32*len(edits))
	done := 0
	for _, e := range edits {
		out = append(append(out, data[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, data[done:]...)
}

// Requote turns edits of the text of the JSON string raw into edits of the
// document in which raw starts at offset, and appends them to dst.
func Requote(dst []Edit, raw []byte, offset int, edits []Edit) []Edit {
	rawPos, textPos := 1, 0
	var scratch []byte
	advance := func(target int) int {
		for textPos < target {
			// A piece that is no longer than the text to go cannot overshoot it.
			piece := raw[rawPos : rawPos+min(target-textPos, 1024)]
			scratch = slices.Grow(scratch[:0], len(piece))
			written, read := 0, 0
			if hasVector {
				written, read = vectorUnquote(scratch[:len(piece)], piece)
			}
			if read == 0 && piece[0] == '\\' {
				scratch, read = appendUnescaped(scratch, raw[rawPos:])
				written = len(scratch)
			} else if read == 0 {
				written, read = 1, 1
			}
			rawPos, textPos = rawPos+read, textPos+written
		}
		return offset + rawPos
	}
	for _, e := range edits {
		dst = append(dst, Edit{advance(e.Start), advance(e.End), string(appendEscaped(nil, e.Text))})
	}
	return dst
}

// Set returns raw with value at path. Missing objects on the way are created,
// and a new key goes last.
func Set(raw, value []byte, path ...string) []byte {
	if len(path) == 0 {
		return value
	}
	if !IsObject(raw) {
		raw = []byte("{}")
	}
	members := memberSpans(raw)
	for _, m := range slices.Backward(members) {
		if m.key == path[0] {
			return slices.Concat(raw[:m.valueStart], Set(raw[m.valueStart:m.end], value, path[1:]...), raw[m.end:])
		}
	}
	end, comma := 1, []byte(nil)
	if len(members) > 0 {
		end, comma = members[len(members)-1].end, []byte(",")
	}
	return slices.Concat(raw[:end], comma, Quote(path[0]), []byte(":"), Set(nil, value, path[1:]...), raw[end:])
}

// Replace is Set for a path that exists; otherwise it returns raw.
func Replace(raw, value []byte, path ...string) []byte {
	if Get(raw, path...) == nil {
		return raw
	}
	return Set(raw, value, path...)
}

// Delete returns the object raw without the given keys.
func Delete(raw []byte, keys ...string) []byte {
	members := memberSpans(raw)
	if len(members) == 0 {
		return raw
	}
	out := []byte("{")
	for _, m := range members {
		if slices.Contains(keys, m.key) {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(out, raw[m.start:m.end]...)
	}
	return append(out, raw[members[len(members)-1].end:]...)
}

type memberSpan struct {
	key                    string
	start, valueStart, end int
}

func memberSpans(raw []byte) []memberSpan {
	var spans []memberSpan
	s, start := Scan(raw), 1
	s.Object(func(key []byte) {
		value := s.Value()
		spans = append(spans, memberSpan{string(key), start, s.pos - len(value), s.pos})
		s.Peek()
		start = s.pos + 1
	})
	if s.err != nil {
		return nil
	}
	return spans
}

// EditAt returns raw with edit applied to the value at a jq path of keys and
// indexes. The path may lead into JSON text; if it leads nowhere, raw is kept.
func EditAt(raw []byte, path []any, edit func(value []byte) []byte) []byte {
	if len(path) == 0 {
		return edit(raw)
	}
	if text := Text(raw); IsDocument(text) {
		if edited := EditAt(text, path, edit); !bytes.Equal(edited, text) {
			return AppendQuote(nil, edited)
		}
		return raw
	}
	var edits []Edit
	s, index := Scan(raw), 0
	visit := func(step any) {
		if value := s.Value(); step == path[0] {
			edits = append(edits, Edit{s.pos - len(value), s.pos, string(EditAt(value, path[1:], edit))})
		}
	}
	if s.Peek() == '[' {
		s.Array(func() { visit(index); index++ })
	} else {
		s.Object(func(key []byte) { visit(string(key)) })
	}
	return Apply(raw, edits)
}
