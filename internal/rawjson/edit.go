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
		out = append(out, data[done:e.Start]...)
		out = append(out, e.Text...)
		done = e.End
	}
	return append(out, data[done:]...)
}

// Requote turns edits of the text of the JSON string raw into edits of the
// document in which raw starts at offset, and appends them to dst.
func Requote(dst []Edit, raw []byte, offset int, edits []Edit) []Edit {
	return RequoteFrom(dst, raw, offset, edits, nil)
}

// A Mark is one place in a JSON string, counted from its opening quote, and in its text.
type Mark struct{ Raw, Text int }

// RequoteFrom is Requote for a long string: it reads only from the last mark before each edit. The marks are in order.
func RequoteFrom(dst []Edit, raw []byte, offset int, edits []Edit, marks []Mark) []Edit {
	cursor := stringCursor{raw: raw, rawPos: len(`"`)}
	for _, e := range edits {
		for len(marks) > 0 && marks[0].Text <= e.Start {
			cursor.rawPos = marks[0].Raw
			cursor.textPos = marks[0].Text
			marks = marks[1:]
		}
		start := offset + cursor.advance(e.Start)
		end := offset + cursor.advance(e.End)
		dst = append(dst, Edit{start, end, string(appendEscaped(nil, e.Text))})
	}
	return dst
}

// A stringCursor moves through a JSON string and its unescaped text together.
type stringCursor struct {
	raw             []byte
	rawPos, textPos int
	scratch         []byte
}

// advance moves forward to a position in the text, and returns the matching position in raw.
func (c *stringCursor) advance(target int) int {
	for c.textPos < target {
		// Unescaping never makes a piece longer, so this piece cannot overshoot the target.
		piece := c.raw[c.rawPos : c.rawPos+min(target-c.textPos, 1024)]
		c.scratch = slices.Grow(c.scratch[:0], len(piece))
		written, read := 0, 0
		if hasVector {
			written, read = vectorUnquote(c.scratch[:len(piece)], piece)
		}
		if read == 0 && piece[0] == '\\' {
			c.scratch, read = appendUnescaped(c.scratch, c.raw[c.rawPos:])
			written = len(c.scratch)
		} else if read == 0 {
			written, read = 1, 1
		}
		c.rawPos += read
		c.textPos += written
	}
	return c.rawPos
}

// Set returns raw with value at path. Missing objects on the way are created,
// and a new key goes last. A nil value is written as null.
func Set(raw, value []byte, path ...string) []byte {
	if len(path) == 0 {
		if value == nil {
			return []byte("null")
		}
		return value
	}
	if !IsObject(raw[indentOf(raw):]) {
		raw = []byte("{}")
	}
	members := memberSpans(raw)
	for _, m := range slices.Backward(members) {
		if m.key == path[0] {
			return slices.Concat(raw[:m.valueStart], Set(raw[m.valueStart:m.end], value, path[1:]...), raw[m.end:])
		}
	}
	end := indentOf(raw) + len("{")
	var comma []byte
	if len(members) > 0 {
		end = members[len(members)-1].end
		comma = []byte(",")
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
	return deleteFunc(raw, func(key string) bool { return slices.Contains(keys, key) })
}

func deleteFunc(raw []byte, unwanted func(key string) bool) []byte {
	members := memberSpans(raw)
	if len(members) == 0 {
		return raw
	}
	opening := raw[:members[0].start]
	out := bytes.Clone(opening)
	for _, m := range members {
		if unwanted(m.key) {
			continue
		}
		if len(out) > len(opening) {
			out = append(out, ',')
		}
		out = append(out, raw[m.start:m.end]...)
	}
	return append(out, raw[members[len(members)-1].end:]...)
}

// indentOf returns how much space comes before the first token of raw.
func indentOf(raw []byte) int {
	s := Scan(raw)
	s.skipSpace()
	return s.pos
}

type memberSpan struct {
	key                    string
	start, valueStart, end int
}

func memberSpans(raw []byte) []memberSpan {
	var spans []memberSpan
	s := ScanEnvelope(raw)
	start := indentOf(raw) + len("{")
	s.Object(func(key []byte) {
		value := s.Value()
		spans = append(spans, memberSpan{string(key), start, s.pos - len(value), s.pos})
		s.skipSpace()
		start = s.pos + 1
	})
	if s.err != nil {
		return nil
	}
	return spans
}
