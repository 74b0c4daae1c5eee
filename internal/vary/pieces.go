package vary

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/vary/clock"
)

type pieceKind uint8

const (
	wordPiece pieceKind = iota
	numberPiece
	clockPiece // what may be a time or a duration
	uuidPiece
	addressPiece
	placeholderPiece
	spacePiece
	markPiece // one character of any other kind
)

// A piece is the smallest part of a text that can vary on its own.
type piece struct {
	text  string
	start int
	kind  pieceKind
}

func (p piece) span() span { return span{Start: p.start, End: p.start + len(p.text)} }

func (p piece) isValue() bool { return p.kind != spacePiece && p.kind != markPiece }

var (
	uuidInAnyCase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + namedShapes["uuid"]) })
	decimal       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9]+\.[0-9]+(?:[eE][-+]?[0-9]+)?`) })
)

// piecesOf cuts a line into pieces. Key is the nearest object key.
func piecesOf(line, key string) []piece {
	var pieces []piece
	done := 0
	for _, whole := range compoundsIn(line, key) {
		pieces = appendSimplePieces(pieces, line[:whole.start], done)
		pieces = append(pieces, whole)
		done = whole.span().End
	}
	return appendSimplePieces(pieces, line, done)
}

// compoundsIn returns the pieces that have punctuation inside them, in order.
func compoundsIn(line, key string) []piece {
	var found []piece
	add := func(s span, kind pieceKind) { found = append(found, piece{line[s.Start:s.End], s.Start, kind}) }
	for _, s := range (secret{}).Find(line) {
		add(s, placeholderPiece)
	}
	if strings.Count(line, "-") >= 4 {
		for _, match := range uuidInAnyCase().FindAllStringIndex(line, -1) {
			add(span{Start: match[0], End: match[1]}, uuidPiece)
		}
	}
	for _, name := range addressShapesFor(line) {
		for _, s := range namedShape(name).Find(line) {
			add(s, addressPiece)
		}
	}
	for _, s := range clock.Scan(line, key) {
		add(s, clockPiece)
	}
	return withoutOverlaps(found, piece.span)
}

// addressShapesFor returns the kinds of address that a line has enough punctuation for. To search for one is slow.
func addressShapesFor(line string) (names []string) {
	if strings.Count(line, ".") >= 3 {
		names = append(names, "address")
	}
	if strings.Count(line, ":") >= 5 || strings.Contains(line, "::") {
		names = append(names, "mac", "ipv6")
	}
	return names
}

// withoutOverlaps sorts items by their place. Of two that overlap it keeps the first, or else the longer.
func withoutOverlaps[T any](items []T, spanOf func(T) span) []T {
	slices.SortStableFunc(items, func(a, b T) int {
		if spanOf(a).Start != spanOf(b).Start {
			return spanOf(a).Start - spanOf(b).Start
		}
		return spanOf(b).End - spanOf(a).End
	})
	kept := items[:0]
	for _, item := range items {
		if len(kept) == 0 || spanOf(item).Start >= spanOf(kept[len(kept)-1]).End {
			kept = append(kept, item)
		}
	}
	return kept
}

func appendSimplePieces(pieces []piece, text string, start int) []piece {
	for start < len(text) {
		length, kind := simplePieceAt(text[start:])
		pieces = append(pieces, piece{text[start : start+length], start, kind})
		start += length
	}
	return pieces
}

func simplePieceAt(text string) (length int, kind pieceKind) {
	first, width := utf8.DecodeRuneInString(text)
	switch {
	case first == ' ' || first == '\t':
		return lengthOfRun(text, func(r rune) bool { return r == ' ' || r == '\t' }), spacePiece
	case first >= utf8.RuneSelf && unicode.IsLetter(first):
		return lengthOfRun(text, func(r rune) bool { return r >= utf8.RuneSelf && unicode.IsLetter(r) }), wordPiece
	case !isAlphanumeric(first):
		return width, markPiece
	}
	length = lengthOfRun(text, isAlphanumeric)
	if !isDigits(text[:length]) {
		return length, wordPiece
	}
	if strings.HasPrefix(text[length:], ".") {
		length = max(length, len(decimal().FindString(text)))
	}
	return length, numberPiece
}

func lengthOfRun(text string, belongs func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, belongs))
}

func isDigit(r rune) bool        { return r >= '0' && r <= '9' }
func isAlphanumeric(r rune) bool { return isDigit(r) || (r|0x20 >= 'a' && r|0x20 <= 'z') }
func isDigits(text string) bool  { return text != "" && lengthOfRun(text, isDigit) == len(text) }

// standsAlone reports whether neither character beside a span would continue it.
func standsAlone(text string, s span, continues func(rune) bool) bool {
	continuesBefore := s.Start > 0 && continues(rune(text[s.Start-1]))
	continuesAfter := s.End < len(text) && continues(rune(text[s.End]))
	return !continuesBefore && !continuesAfter
}

// A field is a run of pieces that may be one id, such as a URL or a token with dashes, or else a single piece.
// A random token has another number of pieces each time, but it is always one field.
type field []piece

func (f field) span() span { return span{Start: f[0].start, End: f[len(f)-1].span().End} }

func (f field) String() string {
	var out strings.Builder
	for _, p := range f {
		out.WriteString(p.text)
	}
	return out.String()
}

func fieldsOf(line, key string) []field {
	pieces := piecesOf(line, key)
	joins := func(p piece) bool {
		return p.isValue() || (p.kind == markPiece && strings.ContainsAny(p.text, "-_+/=.:%~"))
	}
	var fields []field
	for start := 0; start < len(pieces); {
		end := start + 1
		for end < len(pieces) && joins(pieces[start]) && joins(pieces[end]) {
			end++
		}
		// The full stop of a sentence is no part of its last word.
		for end > start+1 && (pieces[end-1].text == "." || pieces[end-1].text == ":") {
			end--
		}
		fields = append(fields, pieces[start:end])
		start = end
	}
	return fields
}

// splitLines returns the lines of a text, and what separates them.
func splitLines(text string) (lines []string, lineEnd string) {
	lineEnd = "\n"
	if strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n") {
		lineEnd = "\r\n"
	}
	return strings.Split(text, lineEnd), lineEnd
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
