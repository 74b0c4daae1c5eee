package redact

import "bytes"

// A charSet says which bytes are in a set.
type charSet [256]bool

var (
	alphanumerics       = alphanumericsAnd("")
	urlSafeChars        = alphanumericsAnd("_-")
	dottedChars         = alphanumericsAnd("_-.")
	base64Chars         = alphanumericsAnd("+/=")
	bearerChars         = alphanumericsAnd("_-.~+/=")
	signatureChars      = alphanumericsAnd("%+/=_-")
	privateKeyBodyChars = alphanumericsAnd("+/=\r\n\\")

	blanks        = charSet{' ': true, '\t': true}
	backslashes   = charSet{'\\': true}
	operatorChars = charSet{':': true, '=': true, '>': true}
)

func alphanumericsAnd(others string) (set charSet) {
	for c := range byte(0x80) {
		set[c] = isLowerLetter(c) || isUpperLetter(c) || ('0' <= c && c <= '9')
	}
	for _, c := range []byte(others) {
		set[c] = true
	}
	return set
}

// span returns how many of the first bytes of text are in the set.
func (set *charSet) span(text []byte) int {
	for i, c := range text {
		if !set[c] {
			return i
		}
	}
	return len(text)
}

// leading returns the first bytes of text that are in the set.
func (set *charSet) leading(text []byte) []byte { return text[:set.span(text)] }

func (set *charSet) containsAll(text []byte) bool { return set.span(text) == len(text) }

func isLowerLetter(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpperLetter(c byte) bool { return 'A' <= c && c <= 'Z' }

// isUpper reports whether text has no lower-case letters.
func isUpper(text []byte) bool { return bytes.Equal(text, bytes.ToUpper(text)) }

func hasDigit(text []byte) bool { return bytes.ContainsAny(text, "0123456789") }

func upTo(text []byte, stops string) []byte {
	if end := bytes.IndexAny(text, stops); end >= 0 {
		return text[:end]
	}
	return text
}

func spaces(text []byte) int { return blanks.span(text) }
