package learn

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// A shape is a kind of text that varies as a whole. Its pattern goes into rules.
type shape struct {
	name, pattern string
}

const (
	weekday = `(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*`
	month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	clock   = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AP]M|\x{202f}[AP]M)?`
	zone    = `(?:UTC|GMT|[A-Z]{1,3}[SD]T|[CEW]ET|MSK|[+-]\d\d(?::?\d\d)?)`
)

// shapes are tried in order, so a longer form comes before a part of it. A new one must pass mayStartShape.
var shapes = []shape{
	{"time", `\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+ [+-]\d{4} ` + zone + `(?: m=[+-][\d.]+)?`},
	{"time", `\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?`},
	{"time", `\w{3} \w{3} \d\d \d{4} \d\d:\d\d:\d\d GMT[+-]\d{4}(?: \([^)]*\))?`},
	{"time", weekday + ` ` + month + ` +\d\d? ` + clock + `(?: ` + zone + `)? \d{4}`},
	{"time", `(?:` + weekday + `,? )?(?:\d\d? ` + month + `|` + month + ` \d\d?),? \d{4}(?:,? (?:at )?` + clock + `(?: ` + zone + `)?)?`},
	{"time", `\d\d?[/.]\d\d?[/.]\d{4}(?:,? ` + clock + `)?`},
	{"id", `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`},
	{"time", `\d{4}-\d\d-\d\d\b`},
	{"time", clock},
	{"duration", `\d+(?:\.\d+)?(?:ns|µs|us|ms|s)\b`},
	{"number", `\d+(?:\.\d+)?(?:e[+-]?\d+)?\b`},
}

// Wider shapes, for what no single token covers.
var (
	word     = shape{"id", `[\w-]+`}
	longID   = shape{"id", `[\w+/=-]+`}
	nonSpace = shape{"value", `\S+`}
	anyText  = shape{"text", `.+?`}
)

var leadingShape = sync.OnceValue(func() *regexp.Regexp {
	patterns := make([]string, len(shapes))
	for i, s := range shapes {
		patterns[i] = "(?:" + s.pattern + ")"
	}
	return regexp.MustCompile(`^(?:` + strings.Join(patterns, "|") + `)`)
})

var wholePatterns sync.Map

func (s shape) fits(text string) bool {
	pattern, ok := wholePatterns.Load(s.pattern)
	if !ok {
		pattern, _ = wholePatterns.LoadOrStore(s.pattern, regexp.MustCompile(`^(?:`+s.pattern+`)$`))
	}
	return pattern.(*regexp.Regexp).MatchString(text)
}

// shapeOf returns the narrowest shape that all the texts have.
func shapeOf(texts ...string) (shape, bool) {
	for _, s := range append(slices.Clip(shapes), word, longID, nonSpace, anyText) {
		if !slices.ContainsFunc(texts, func(text string) bool { return !s.fits(text) }) {
			return s, true
		}
	}
	return shape{}, false
}

// A span is a part of a text, with what stands in its place in another.
type span struct {
	start, end int
	other      string
}

// A tokenized is a text cut into timestamps, ids, numbers, words and single characters.
type tokenized struct {
	text   string
	tokens []string
	starts []int // one more than tokens
}

func tokenize(text string) tokenized {
	t := tokenized{text: text, starts: []int{0}}
	for rest := text; rest != ""; {
		token := firstToken(rest)
		rest = rest[len(token):]
		t.tokens = append(t.tokens, token)
		t.starts = append(t.starts, len(text)-len(rest))
	}
	return t
}

func firstToken(text string) string {
	if !isWordByte(text[0]) {
		_, size := utf8.DecodeRuneInString(text)
		return text[:size]
	}
	if mayStartShape(text) {
		if token := leadingShape().FindString(text); token != "" {
			return token
		}
	}
	end := 1
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	return text[:end]
}

// mayStartShape spares most words the slow regular expression. A shape starts with a digit
// or a capital, or has as its ninth byte the dash of a UUID or the day of "lun mar 02".
func mayStartShape(text string) bool {
	const ninth = 8
	if isDigit(text[0]) || unicode.IsUpper(rune(text[0])) {
		return true
	}
	return len(text) > ninth && (text[ninth] == '-' || isDigit(text[ninth]))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isDigit(c) || c == '_' || ('a' <= c|0x20 && c|0x20 <= 'z') }

// withoutSharedLines returns two texts without the lines that both start or end with.
func withoutSharedLines(a, b string) (restOfA, restOfB string) {
	linesA, linesB := strings.SplitAfter(a, "\n"), strings.SplitAfter(b, "\n")
	canTrim := func() bool { return len(linesA) > 1 && len(linesB) > 1 }
	for canTrim() && linesA[0] == linesB[0] {
		linesA, linesB = linesA[1:], linesB[1:]
	}
	for canTrim() && linesA[len(linesA)-1] == linesB[len(linesB)-1] {
		linesA, linesB = linesA[:len(linesA)-1], linesB[:len(linesB)-1]
	}
	return strings.Join(linesA, ""), strings.Join(linesB, "")
}

// differingSpans returns the parts of a that b has otherwise, each widened to a whole word.
func differingSpans(a, b string) []span {
	ta, tb := tokenize(a), tokenize(b)
	var regions [][4]int
	nextA, nextB, open := 0, 0, false
	for _, p := range alignTokens(ta.tokens, tb.tokens) {
		differs := p.A == compare.None || p.B == compare.None || ta.tokens[p.A] != tb.tokens[p.B]
		if differs && !open {
			// Two changes in one word are one: an id may have dashes in it.
			last := len(regions) - 1
			if last < 0 || !longID.fits(a[regions[last][1]:ta.starts[nextA]]) {
				regions = append(regions, [4]int{ta.starts[nextA], 0, tb.starts[nextB], 0})
			}
		}
		if p.A != compare.None {
			nextA++
		}
		if p.B != compare.None {
			nextB++
		}
		open = differs
		if differs {
			regions[len(regions)-1][1], regions[len(regions)-1][3] = ta.starts[nextA], tb.starts[nextB]
		}
	}
	spans := make([]span, len(regions))
	for i, r := range regions {
		// Two samples of an id may share a part by chance.
		if found, _ := shapeOf(a[r[0]:r[1]], b[r[2]:r[3]]); found == word || found == longID || r[0] == r[1] || r[2] == r[3] {
			r = widen(r, a, b)
		}
		spans[i] = span{r[0], r[1], b[r[2]:r[3]]}
	}
	return spans
}

// widen takes in the rest of the word on either side of a region of a and b.
func widen(r [4]int, a, b string) [4]int {
	for r[0] > 0 && r[2] > 0 && a[r[0]-1] == b[r[2]-1] && word.fits(a[r[0]-1:r[0]]) {
		r[0], r[2] = r[0]-1, r[2]-1
	}
	for r[1] < len(a) && r[3] < len(b) && a[r[1]] == b[r[3]] && word.fits(a[r[1]:r[1]+1]) {
		r[1], r[3] = r[1]+1, r[3]+1
	}
	return r
}

// widenNumbers widens each number in spans to the id that a third sample shows it to be part of.
// The random part of "ord-12345678" may happen to be all digits in two samples of three.
func widenNumbers(a string, spans, inThird []span) []span {
	widened := slices.Clone(spans)
	for i, s := range spans {
		around := slices.IndexFunc(inThird, func(id span) bool { return id.start <= s.start && s.end <= id.end })
		found, _ := shapeOf(a[s.start:s.end], s.other)
		if around < 0 || found.name != "number" {
			continue
		}
		id := inThird[around]
		prefix, suffix := a[id.start:s.start], a[s.end:id.end]
		// If the rest differs too, that is a change to report, and no part of a fresh id.
		restIsSteady := strings.HasPrefix(id.other, prefix) && strings.HasSuffix(id.other, suffix)
		if restIsSteady && word.fits(id.other) {
			widened[i] = span{id.start, id.end, prefix + s.other + suffix}
		}
	}
	return widened
}

// alignTokens pairs by position where it can: an alignment may pair two equal times in different places.
func alignTokens(a, b []string) []compare.Pair {
	isWord := func(token string) bool { return len(token) > 1 || longID.fits(token) }
	if !slices.EqualFunc(a, b, func(x, y string) bool { return x == y || (isWord(x) && isWord(y)) }) {
		pairs, _ := compare.Align(a, b)
		return pairs
	}
	pairs := make([]compare.Pair, len(a))
	for i := range pairs {
		pairs[i] = compare.Pair{A: i, B: i}
	}
	return pairs
}

// ChangedValues returns the old values that a change replaces: the whole, and the parts of a text that differ.
func ChangedValues(change compare.Change) []string {
	old, fresh := rawjson.ScalarText(change.Old), rawjson.ScalarText(change.New)
	if old == "" || fresh == "" {
		return nil
	}
	values := []string{old}
	old, fresh = withoutSharedLines(old, fresh)
	for _, s := range differingSpans(old, fresh) {
		if s.end > s.start {
			values = append(values, old[s.start:s.end])
		}
	}
	return values
}

// LooksVolatile reports whether a change is only in what looks like times and ids. It is a reason for a hint, never for a rule.
func LooksVolatile(change compare.Change) bool {
	const shortestID = 8
	old, fresh := rawjson.ScalarText(change.Old), rawjson.ScalarText(change.New)
	if plain, ok := decodeBase64(old, fresh); ok {
		old, fresh = plain[0], plain[1]
	}
	old, fresh = withoutSharedLines(old, fresh)
	spans := differingSpans(old, fresh)
	return len(spans) > 0 && !slices.ContainsFunc(spans, func(s span) bool {
		text := old[s.start:s.end]
		found, _ := shapeOf(text, s.other)
		hasIDShape := found.name == "id" || found.name == "number"
		isID := hasIDShape && len(text) >= shortestID && strings.ContainsAny(text, "0123456789")
		return found.name != "time" && found.name != "duration" && !isID
	})
}

// decodeBase64 returns the texts decoded, if each is the base64 of readable text.
func decodeBase64(texts ...string) ([]string, bool) {
	const shortest = 12
	plain := make([]string, len(texts))
	for i, text := range texts {
		data, err := base64.StdEncoding.DecodeString(text)
		plain[i] = string(data)
		isUnprintable := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
		if err != nil || len(text) < shortest || !utf8.Valid(data) || strings.ContainsFunc(plain[i], isUnprintable) {
			return nil, false
		}
	}
	return plain, true
}
