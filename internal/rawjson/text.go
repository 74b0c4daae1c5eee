package rawjson

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func hexValue(c byte) rune {
	switch {
	case c-'0' <= 9:
		return rune(c - '0')
	case c|0x20-'a' <= 5:
		return rune(c|0x20-'a') + 10
	}
	return -1
}

// IsString reports whether the valid JSON value raw is a string.
func IsString(raw []byte) bool { return len(raw) >= 2 && raw[0] == '"' }

// IsObject reports whether the valid JSON value raw is an object.
func IsObject(raw []byte) bool { return len(raw) >= 2 && raw[0] == '{' }

// IsNumber reports whether the valid JSON value raw is a number.
func IsNumber(raw []byte) bool { return len(raw) > 0 && (raw[0] == '-' || raw[0]-'0' <= 9) }

// String returns the text of the JSON string raw, or "" for any other value.
func String(raw []byte) string { return string(Text(raw)) }

// Text is String without a copy: the result may share memory with raw.
func Text(raw []byte) []byte {
	if !IsString(raw) {
		return nil
	}
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	return Unquote(make([]byte, 0, len(raw)), raw)
}

// Unquote appends the text of the valid JSON string raw to dst.
func Unquote(dst, raw []byte) []byte { return unescape(dst, raw[1:len(raw)-1]) }

func unescape(dst, raw []byte) []byte {
	dst = slices.Grow(dst, len(raw))
	for {
		if hasVector {
			written, read := vectorUnquote(dst[len(dst):len(dst)+len(raw)], raw)
			dst = dst[:len(dst)+written]
			raw = raw[read:]
		}
		i := bytes.IndexByte(raw, '\\')
		if i < 0 {
			return append(dst, raw...)
		}
		dst = append(dst, raw[:i]...)
		width := 2
		if c := unescaped[raw[i+1]]; c != 0 {
			dst = append(dst, c)
		} else {
			dst, width = appendUnescaped(dst, raw[i:])
		}
		raw = raw[i+width:]
	}
}

// appendUnescaped decodes the escape that raw starts with, and returns its width.
// A lone surrogate keeps its own three bytes, so that different ones stay different.
func appendUnescaped(dst, raw []byte) (_ []byte, width int) {
	if raw[1] != 'u' {
		return append(dst, unescaped[raw[1]]), 2
	}
	r := hexRune(raw[2:])
	if !utf16.IsSurrogate(r) {
		return utf8.AppendRune(dst, r), 6
	}
	if len(raw) >= 12 && raw[6] == '\\' && raw[7] == 'u' {
		if pair := utf16.DecodeRune(r, hexRune(raw[8:])); pair != utf8.RuneError {
			return utf8.AppendRune(dst, pair), 12
		}
	}
	return append(dst, 0xED, 0x80|byte(r>>6&0x3F), 0x80|byte(r&0x3F)), 6
}

func hexRune(b []byte) rune {
	return hexValue(b[0])<<12 | hexValue(b[1])<<8 | hexValue(b[2])<<4 | hexValue(b[3])
}

// Quote returns text as a JSON string.
func Quote(text string) []byte { return AppendQuote(make([]byte, 0, len(text)+2), text) }

// AppendQuote appends text as a JSON string, escaping only what JSON requires.
func AppendQuote[T string | []byte](dst []byte, text T) []byte {
	dst = append(dst, '"')
	dst = appendEscaped(dst, text)
	return append(dst, '"')
}

func appendEscaped[T string | []byte](dst []byte, text T) []byte {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c == '\r':
			dst = append(dst, `\r`...)
		case c == '\t':
			dst = append(dst, `\t`...)
		case c < ' ':
			dst = appendUnicodeEscape(dst, rune(c))
		case c == 0xED && startsWithSurrogate(text[i:]):
			dst = appendUnicodeEscape(dst, 0xD000|rune(text[i+1]&0x3F)<<6|rune(text[i+2]&0x3F))
			i += 2
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

// startsWithSurrogate reports whether the first three bytes of text are a lone surrogate, as appendUnescaped writes it.
func startsWithSurrogate[T string | []byte](text T) bool {
	return len(text) >= 3 && text[0] == 0xED && text[1]&0xE0 == 0xA0 && text[2]&0xC0 == 0x80
}

// ReplaceSurrogates replaces each lone surrogate in text with U+FFFD. Quote would write it
// as an escape such as \ud800, which some JSON readers refuse.
func ReplaceSurrogates(text string) string {
	if strings.IndexByte(text, 0xED) < 0 {
		return text
	}
	replaced := []byte(text)
	for i := range replaced {
		if startsWithSurrogate(replaced[i:]) {
			copy(replaced[i:], string(utf8.RuneError)) // also three bytes
		}
	}
	return string(replaced)
}

func appendUnicodeEscape(dst []byte, r rune) []byte {
	const hex = "0123456789abcdef"
	return append(dst, '\\', 'u', hex[r>>12&15], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
