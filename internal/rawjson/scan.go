// Package rawjson reads and edits JSON in place, so that every byte which is
// not edited survives: key order, number spelling, escapes and invalid UTF-8.
package rawjson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// MaxDepth is the deepest nesting that a value may have.
const MaxDepth = 1000

var (
	// ErrTruncated means that the input was valid until it ended too soon.
	ErrTruncated = errors.New("the JSON ends too soon")
	// ErrTooDeep means that the input is nested deeper than MaxDepth.
	ErrTooDeep = fmt.Errorf("the JSON is nested more than %d deep", MaxDepth)
)

// A Scanner validates JSON in one pass and returns slices of its input.
// After the first error every method does nothing; End reports that error.
type Scanner struct {
	buf   []byte
	pos   int
	depth int
	err   error
}

// Scan returns a Scanner at the start of data.
func Scan(data []byte) Scanner { return Scanner{buf: data} }

// ScanEnvelope is Scan for an object whose members may each be MaxDepth deep.
func ScanEnvelope(data []byte) Scanner { return Scanner{buf: data, depth: -1} }

// Check returns an error unless data is exactly one JSON value.
func Check(data []byte) error {
	s := Scan(data)
	s.Value()
	return s.End()
}

// Peek returns the first byte of the next token, or 0 at the end.
func (s *Scanner) Peek() byte {
	for s.pos < len(s.buf) {
		c := s.buf[s.pos]
		if c > ' ' || (c != ' ' && c != '\n' && c != '\r' && c != '\t') {
			return c
		}
		s.pos++
	}
	return 0
}

// Offset returns how many bytes have been consumed.
func (s *Scanner) Offset() int { return s.pos }

// End returns the first error, or an error if anything but space is left.
func (s *Scanner) End() error {
	if s.Peek(); s.pos < len(s.buf) {
		s.failAt(s.pos)
	}
	return s.err
}

// Value consumes the next value and returns its bytes.
func (s *Scanner) Value() []byte {
	c := s.Peek()
	start := s.pos
	switch c {
	case '"':
		s.skipString()
	case '{':
		return s.Object(nil)
	case '[':
		return s.Array(nil)
	case 't':
		s.skipWord("true")
	case 'f':
		s.skipWord("false")
	case 'n':
		s.skipWord("null")
	default:
		s.skipNumber()
	}
	return s.since(start)
}

// Token consumes one bracket, comma, colon or scalar and returns its bytes, or nil
// if none is next. It does not check that tokens come in a valid order.
func (s *Scanner) Token() []byte {
	switch s.Peek() {
	case '{', '}', '[', ']', ',', ':':
		s.pos++
		return s.since(s.pos - 1)
	}
	return s.Value()
}

// Object consumes the next value and returns its bytes. If it is an object,
// member is called with each unescaped key, and must consume that key's value.
func (s *Scanner) Object(member func(key []byte)) []byte {
	if s.Peek() != '{' {
		return s.Value()
	}
	start := s.pos
	for more := s.open('}'); more; more = s.next('}') {
		if s.Peek() != '"' {
			s.failAt(s.pos)
			break
		}
		keyStart := s.pos
		escaped := s.skipString()
		keyEnd := s.pos
		if s.Peek() != ':' {
			s.failAt(s.pos)
			break
		}
		s.pos++
		switch {
		case member == nil:
			s.Value()
		case escaped:
			member(Unquote(nil, s.buf[keyStart:keyEnd]))
		default:
			member(s.buf[keyStart+1 : keyEnd-1])
		}
	}
	return s.since(start)
}

// Array consumes the next value and returns its bytes. If it is an array,
// element is called before each element, and must consume it.
func (s *Scanner) Array(element func()) []byte {
	if s.Peek() != '[' {
		return s.Value()
	}
	start := s.pos
	for more := s.open(']'); more; more = s.next(']') {
		if element == nil {
			s.Value()
		} else {
			element()
		}
	}
	return s.since(start)
}

func (s *Scanner) since(start int) []byte {
	if s.err != nil {
		return nil
	}
	return s.buf[start:s.pos:s.pos]
}

// open enters a container and reports whether it has any content.
func (s *Scanner) open(closer byte) bool {
	s.pos++
	if s.depth++; s.depth > MaxDepth {
		s.err, s.pos = ErrTooDeep, len(s.buf)
		return false
	}
	return s.Peek() != closer || s.next(closer)
}

// next consumes a comma or the closer, and reports whether content follows.
func (s *Scanner) next(closer byte) bool {
	switch s.Peek() {
	case ',':
		s.pos++
		return true
	case closer:
		s.pos++
		s.depth--
	default:
		s.failAt(s.pos)
	}
	return false
}

func (s *Scanner) failAt(pos int) {
	switch {
	case s.err != nil:
	case pos >= len(s.buf):
		s.err = ErrTruncated
	default:
		s.err = &syntaxError{found: s.buf[pos], offset: pos}
	}
	s.pos = len(s.buf)
}

type syntaxError struct {
	found  byte
	offset int
}

func (e *syntaxError) Error() string {
	return fmt.Sprintf("unexpected %q at byte %d", []byte{e.found}, e.offset+1)
}

// plainUntil returns the index of the first quote, backslash or control
// character at or after i, testing eight bytes at a time.
func plainUntil(buf []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(buf); i += 8 {
		w := binary.LittleEndian.Uint64(buf[i:])
		if m := (((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones) | (w - ones*' ')) &^ w & highs; m != 0 {
			return i + bits.TrailingZeros64(m)/8
		}
	}
	for i < len(buf) && buf[i] != '"' && buf[i] != '\\' && buf[i] >= ' ' {
		i++
	}
	return i
}

// skipString reports whether the string may have an escape.
func (s *Scanner) skipString() (escaped bool) {
	buf, i := s.buf, s.pos+1
	for {
		if escaped && hasVector {
			i += vectorSkip(buf[i:])
		}
		i = plainUntil(buf, i)
		switch {
		case i < len(buf) && buf[i] == '"':
			s.pos = i + 1
			return escaped
		case i >= len(buf) || buf[i] != '\\':
			s.failAt(i)
			return false
		case i+1 < len(buf) && unescaped[buf[i+1]] != 0:
			i += 2
		case i+1 < len(buf) && buf[i+1] == 'u':
			end := i + 6
			for i += 2; i < end; i++ {
				if i >= len(buf) || hexValue(buf[i]) < 0 {
					s.failAt(i)
					return false
				}
			}
		default:
			s.failAt(i + 1)
			return false
		}
		escaped = true
	}
}

func (s *Scanner) skipWord(word string) {
	for i := range len(word) {
		if !s.accept(word[i]) {
			s.failAt(s.pos)
			return
		}
	}
}

func (s *Scanner) skipNumber() {
	s.accept('-')
	if !s.accept('0') {
		s.skipDigits()
	}
	if s.accept('.') {
		s.skipDigits()
	}
	if s.accept('e') || s.accept('E') {
		_ = s.accept('+') || s.accept('-')
		s.skipDigits()
	}
}

func (s *Scanner) skipDigits() {
	start := s.pos
	for s.pos < len(s.buf) && s.buf[s.pos]-'0' <= 9 {
		s.pos++
	}
	if s.pos == start {
		s.failAt(start)
	}
}

func (s *Scanner) accept(c byte) bool {
	ok := s.pos < len(s.buf) && s.buf[s.pos] == c
	if ok {
		s.pos++
	}
	return ok
}

// IsDocument reports whether text is a JSON object or array, as the text of a
// tool's answer often is.
func IsDocument(text []byte) bool {
	text = bytes.TrimSpace(text)
	if len(text) < 2 || (text[0] != '{' && text[0] != '[') || text[len(text)-1] != text[0]+2 {
		return false
	}
	return Check(text) == nil
}
