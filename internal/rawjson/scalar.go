package rawjson

import (
	"encoding/binary"
	"math/bits"
)

// plainUntil returns the index of the first quote, backslash or control
// character at or after i, testing eight bytes at a time.
func plainUntil(buf []byte, i int) int {
	const ones = 0x0101010101010101
	const highs = 0x8080808080808080
	for ; i+8 <= len(buf); i += 8 {
		w := binary.LittleEndian.Uint64(buf[i:])
		// Each subtraction sets the high bit of a byte that matches. &^ w drops the bytes that had it already.
		quotes := (w ^ ones*'"') - ones
		backslashes := (w ^ ones*'\\') - ones
		controls := w - ones*' '
		if m := (quotes | backslashes | controls) &^ w & highs; m != 0 {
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
	buf := s.buf
	i := s.pos + 1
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
		if !s.accept('+') {
			s.accept('-')
		}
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
