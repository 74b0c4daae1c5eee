package rawjson

import "bytes"

// A Partial follows a document that is still arriving, and reads each byte once.
// It does not validate: what it says of invalid JSON means nothing.
type Partial struct {
	pos    int
	depth  int
	quote  int // where the open string starts, or 0 outside a string
	closed bool
}

// A Piece is the part of a string from Start up to End. The string's opening quote is at Quote.
// A piece never ends inside an escape or between the halves of a surrogate pair.
type Piece struct {
	Quote, Start, End int
}

// AppendText appends the text of the piece of data to dst.
func (p Piece) AppendText(dst, data []byte) []byte { return unescape(dst, data[p.Start:p.End]) }

// Closed reports whether the document's first bracket has been closed.
func (p *Partial) Closed() bool { return p.closed }

// Advance reads what is new in data, which is all that has arrived so far.
// Unless visit is nil, it is called with each new piece of a key or string.
func (p *Partial) Advance(data []byte, visit func(Piece)) {
	for p.pos < len(data) && !p.closed {
		if p.quote == 0 {
			p.readStructure(data[p.pos])
			continue
		}
		piece := Piece{Quote: p.quote, Start: p.pos, End: pieceEnd(data, p.pos)}
		if visit != nil {
			visit(piece)
		}
		p.pos = piece.End
		if p.pos == len(data) || data[p.pos] != '"' {
			return
		}
		p.quote = 0
		p.pos++
	}
}

func (p *Partial) readStructure(c byte) {
	switch c {
	case '"':
		p.quote = p.pos
	case '{', '[':
		p.depth++
	case '}', ']':
		p.depth--
		p.closed = p.depth <= 0
	}
	p.pos++
}

// pieceEnd returns where the string around data[i] ends, or else where what has arrived of it can be cut.
func pieceEnd(data []byte, i int) int {
	for {
		i = plainUntil(data, i)
		if i == len(data) || data[i] == '"' {
			return i
		}
		width := escapeWidth(data[i:])
		if width == 0 {
			return i
		}
		i += width
		if hasVector {
			i += vectorSkip(data[i:])
		}
	}
}

const unicodeWidth = len(`\u0000`)

// escapeWidth returns the length of the escape or control character that raw
// starts with, or 0 if more bytes are needed to decode it.
func escapeWidth(raw []byte) int {
	switch {
	case raw[0] != '\\':
		return 1
	case isCutEscape(raw):
		return 0
	case raw[1] != 'u':
		return 2
	}
	r := hexRune(raw[2:])
	startsPair := 0xD800 <= r && r < 0xDC00
	if startsPair && isCutEscape(raw[unicodeWidth:]) {
		return 0
	}
	return unicodeWidth
}

// isCutEscape reports whether raw may be the start of a \u escape, but is not all of one.
func isCutEscape(raw []byte) bool {
	switch len(raw) {
	case 0:
		return true
	case 1:
		return raw[0] == '\\'
	}
	return len(raw) < unicodeWidth && bytes.HasPrefix(raw, []byte(`\u`))
}
