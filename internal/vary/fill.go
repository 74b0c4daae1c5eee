package vary

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// text returns the live text in the recorded order, with the recorded values in its holes.
func (x *matching) text(recorded, live *node) string {
	recordedLines, recordedLineEnd := splitLines(recorded.text)
	liveLines, lineEnd := splitLines(live.text)
	rename := x.minted.Inverse()
	if arranged := recorded.marks.arrangement.apply(recordedLines, liveLines, rename); !slices.Equal(arranged, liveLines) {
		x.allow(recorded.marks.orders...)
		liveLines = arranged
	}
	if len(recorded.marks.holes) == 0 {
		return strings.Join(liveLines, lineEnd)
	}

	partners := identity(len(recordedLines))
	if len(recordedLines) != len(liveLines) || !keepsWordOrder(recorded.text, rename.Text(strings.Join(liveLines, lineEnd))) {
		partners = pairTexts(recordedLines, liveLines, rename).inPlaceUnlessMoved()
	}
	templates := templatesOf(recordedLines, recordedLineEnd, recorded.marks.holes)
	slack := 0
	for i, partner := range partners {
		if partner != unpaired {
			filled, widthChange := x.fill(templates[i], liveLines[partner], recorded, live)
			liveLines[partner] = filled
			slack = max(slack, 2*widthChange) // a cell may shrink while its column grows
		}
	}
	for i, partner := range partners {
		if slack > 0 && partner != unpaired && templates[i].differsInPadding(liveLines[partner], slack) {
			liveLines[partner] = recordedLines[i]
		}
	}
	return strings.Join(liveLines, lineEnd)
}

// A template is a recorded line with its holes.
type template struct {
	line  string
	start int // of the line in its text
	holes []hole
}

func templatesOf(lines []string, lineEnd string, holes []hole) []template {
	templates := make([]template, len(lines))
	start := 0
	for i, line := range lines {
		templates[i] = template{line: line, start: start}
		start += len(line) + len(lineEnd)
		for len(holes) > 0 && holes[0].Start < start {
			if holes[0].End <= templates[i].start+len(line) {
				templates[i].holes = append(templates[i].holes, holes[0])
			}
			holes = holes[1:]
		}
	}
	return templates
}

// place returns where a hole is in the line.
func (t template) place(i int) span {
	return span{Start: t.holes[i].Start - t.start, End: t.holes[i].End - t.start}
}

// literal returns the text before a hole, or for the index after the last, the end of the line.
func (t template) literal(i int) string {
	start, end := 0, len(t.line)
	if i > 0 {
		start = t.place(i - 1).End
	}
	if i < len(t.holes) {
		end = t.place(i).Start
	}
	return t.line[start:end]
}

// fill returns a live line with the recorded values in its holes, and by how many characters their widths differ.
func (x *matching) fill(t template, line string, recorded, live *node) (_ string, widthChange int) {
	var edits []rawjson.Edit
	for i, found := range t.locate(line) {
		h := t.holes[i]
		if found == (span{}) {
			continue
		}
		was, value := recorded.text[h.Start:h.End], line[found.Start:found.End]
		if x.accepts(h, recorded, live, value) {
			edits = append(edits, rawjson.Edit{Start: found.Start, End: found.End, Text: was})
			widthChange += distance(utf8.RuneCountInString(was), utf8.RuneCountInString(value))
			x.mintAround(t.line, t.place(i), line, found, recorded.key)
		}
	}
	return string(rawjson.Apply([]byte(line), edits)), widthChange
}

func distance(a, b int) int { return max(a-b, b-a) }

// locate returns where a live line has the value for each hole. The span is zero if it has none.
func (t template) locate(line string) []span {
	found := make([]span, len(t.holes))
	inLive := shapeFinder(line)
	done, i := 0, 0
	for ; i < len(t.holes) && strings.HasPrefix(line[done:], t.literal(i)); i++ {
		value := t.valueAt(i, line, done+len(t.literal(i)), inLive)
		if value == (span{}) {
			break
		}
		found[i] = value
		done = value.End
	}
	// The words have changed. The other values are told by their number from the end of the line.
	inRecorded := shapeFinder(t.line)
	limit := len(line)
	for j := len(t.holes) - 1; j >= i; j-- {
		was, now := inRecorded(t.holes[j].rule.shape), inLive(t.holes[j].rule.shape)
		fromEnd := len(was) - firstFrom(was, t.place(j).Start)
		if fromEnd < 1 || fromEnd > len(now) {
			continue
		}
		value := now[len(now)-fromEnd]
		hasSameStart := strings.HasSuffix(line[:value.Start], lastBytes(t.literal(j)))
		if value.Start >= done && value.End <= limit && (len(was) == len(now) || hasSameStart) {
			found[j] = value
			limit = value.Start
		}
	}
	return found
}

func lastBytes(text string) string {
	const count = 4
	return text[max(0, len(text)-count):]
}

// valueAt returns the value for a hole that starts at a place in the live line, or the zero span.
func (t template) valueAt(i int, line string, start int, find func(shape) []span) span {
	if _, isSecret := t.holes[i].rule.shape.(secret); isSecret {
		return secretAt(line, start, t.literal(i+1))
	}
	spans := find(t.holes[i].rule.shape)
	if next := firstFrom(spans, start); next < len(spans) && spans[next].Start == start {
		return spans[next]
	}
	return span{}
}

// secretAt takes a secret to reach up to the text that follows it on the tape.
func secretAt(line string, start int, following string) span {
	following, _, _ = strings.Cut(following, subst.PlaceholderPrefix)
	length := len(line) - start
	if following != "" {
		length = strings.Index(line[start:], following)
	}
	if length <= 0 {
		return span{}
	}
	return span{Start: start, End: start + length}
}

func firstFrom(spans []span, start int) int {
	return sort.Search(len(spans), func(i int) bool { return spans[i].Start >= start })
}

// shapeFinder searches a line once for each shape.
func shapeFinder(line string) func(shape) []span {
	known := map[string][]span{}
	return func(s shape) []span {
		key := s.Shape()
		if _, ok := known[key]; !ok {
			known[key] = s.Find(line)
		}
		return known[key]
	}
}

// ruleCharacters are what the lines of a table are drawn with.
const ruleCharacters = "-=.─━═"

// differsInPadding reports whether a filled line is the recorded one, but for runs of spaces
// and a table's rules that are up to slack characters longer or shorter.
func (t template) differsInPadding(filled string, slack int) bool {
	var edges []int
	for i := range t.holes {
		edges = append(edges, t.place(i).Start, t.place(i).End)
	}
	isEdge := func(at int) bool {
		_, found := slices.BinarySearch(edges, at)
		return found
	}
	for rest := t.line; rest != "" || filled != ""; {
		at := len(t.line) - len(rest)
		pad, _ := utf8.DecodeRuneInString(cmp.Or(rest, filled))
		if strings.HasPrefix(filled, " ") {
			pad = ' '
		}
		isPad := func(r rune) bool { return r == pad }
		recordedRun, liveRun := rest[:lengthOfRun(rest, isPad)], filled[:lengthOfRun(filled, isPad)]
		was, now := utf8.RuneCountInString(recordedRun), utf8.RuneCountInString(liveRun)
		var mayStretch bool
		if pad == ' ' {
			isBetweenColumns := at > 0 && min(was, now) > 0
			mayStretch = isBetweenColumns || isEdge(at) || isEdge(at+len(recordedRun))
		} else {
			mayStretch = strings.ContainsRune(ruleCharacters, pad) && min(was, now) >= 3
		}
		if recordedRun != liveRun && (!mayStretch || distance(was, now) > slack) {
			return false
		}
		rest = rest[len(recordedRun):]
		filled = filled[len(liveRun):]
	}
	return true
}
