package vary

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcptape/mcptape/internal/vary/clock"
	"github.com/mcptape/mcptape/tape"
)

// A site is one place in a line, as the tape has it and then as each run has it.
type site struct {
	node  *node
	start int // of the recorded line in its text
	runs  []int
	// lines and parts have the recorded one first, so they are longer than runs by one.
	lines []string
	parts []field
}

func (s site) with(parts []field) site {
	s.parts = parts
	return s
}

// column returns the site of the i-th part of each sample.
func (s site) column(samples [][]field, i int) site {
	parts := make([]field, len(samples))
	for k, sample := range samples {
		parts[k] = sample[i]
	}
	return s.with(parts)
}

func (s site) texts() []string {
	texts := make([]string, len(s.parts))
	for i, part := range s.parts {
		texts[i] = s.lines[i][part.span().Start:part.span().End]
	}
	return texts
}

// span returns the site's place in the recorded text.
func (s site) span() span {
	inLine := s.parts[0].span()
	return span{Start: s.start + inLine.Start, End: s.start + inLine.End}
}

// wordBefore returns the last word of a text, if only spaces and punctuation follow it.
func wordBefore(text string) string {
	const reach = 48
	text = text[max(0, len(text)-reach):]
	text = text[strings.LastIndexByte(text, '\n')+1:]
	isWord := func(r rune) bool { return unicode.IsLetter(r) || isDigit(r) || r == '_' }
	text = strings.TrimRightFunc(text, func(r rune) bool { return !isWord(r) })
	return text[len(strings.TrimRightFunc(text, isWord)):]
}

func (s site) before() string { return wordBefore(s.lines[0][:s.parts[0].span().Start]) }

func allEqual[T comparable](items []T) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return item != items[0] })
}

func haveOneLength[T any](lists [][]T) bool {
	return !slices.ContainsFunc(lists, func(list []T) bool { return len(list) != len(lists[0]) })
}

func (o *observer) text(recorded *node, lives []*node) {
	recordedLines, lineEnd := splitLines(recorded.text)
	var runs []int
	var samples [][]string
	for run, live := range lives {
		if live != nil {
			lines, _ := splitLines(live.text)
			runs = append(runs, run)
			samples = append(samples, lines)
		}
	}
	if !haveOneLength(samples) {
		return
	}
	o.noteShortText(recorded.text)
	samples = o.inRecordedOrder(recorded, recordedLines, runs, samples)
	start := 0
	for i, line := range recordedLines {
		s := site{node: recorded, start: start, lines: []string{line}}
		for k, sample := range samples {
			if sample[i] != noLine {
				s.runs = append(s.runs, runs[k])
				s.lines = append(s.lines, sample[i])
			}
		}
		if len(s.runs) > 0 {
			o.line(s)
		}
		start += len(line) + len(lineEnd)
	}
}

// noLine stands for a recorded line that a run does not have.
const noLine = "\n"

// inRecordedOrder returns each run's counterparts of the recorded lines, and notes what had to move.
func (o *observer) inRecordedOrder(recorded *node, lines []string, runs []int, samples [][]string) [][]string {
	if len(samples[0]) == len(lines) {
		return o.findTextOrder(recorded, lines, runs, samples)
	}
	for k, sample := range samples {
		samples[k] = slices.Repeat([]string{noLine}, len(lines))
		for i, partner := range pairTexts(lines, sample, o.minted[runs[k]].Inverse()).best() {
			if partner != unpaired {
				samples[k][i] = sample[partner]
			}
		}
	}
	return samples
}

func (o *observer) line(s site) {
	isSteady := allEqual(s.lines)
	samples := make([][]field, len(s.lines))
	for i, line := range s.lines {
		switch {
		case i > 0 && isSteady:
			samples[i] = samples[0]
		case s.node.kind == numberNode:
			samples[i] = []field{{{text: line, kind: kindOfNumber(line, s.node.key)}}}
		default:
			isPadding := func(f field) bool {
				return f[0].kind == spacePiece || strings.Contains(ruleCharacters, f[0].text) && !hasValue(f)
			}
			samples[i] = slices.DeleteFunc(fieldsOf(line, s.node.key), isPadding)
		}
	}
	if !haveOneLength(samples) {
		return
	}
	for i := range samples[0] {
		if found, ok := o.explain(s.column(samples, i)); ok {
			for _, e := range found {
				e()
			}
		}
	}
}

func hasValue(f field) bool { return slices.ContainsFunc(f, piece.isValue) }

func kindOfNumber(literal, key string) pieceKind {
	if len(clock.Scan(literal, key)) > 0 {
		return clockPiece
	}
	return numberPiece
}

// An effect notes a finding. It is put off until all of a field is explained in one way.
type effect func()

// explain says how a site varies. It tries the smallest parts first, so that as little as possible is a hole.
func (o *observer) explain(s site) (_ []effect, ok bool) {
	if allEqual(s.texts()) {
		return []effect{func() { o.noteSteady(s) }}, true
	}
	if slices.ContainsFunc(s.parts[0], func(p piece) bool { return p.kind == placeholderPiece }) {
		return nil, false
	}
	for _, split := range []func(field) []field{singlePieces, segmentsOf} {
		if effects, ok := o.explainParts(s, split); ok {
			return effects, true
		}
	}
	s = withoutSharedEnds(s)
	if e := o.explainAsTime(s); e != nil {
		return []effect{e}, true
	}
	if e := o.explainAsID(s); e != nil {
		return []effect{e}, true
	}
	return nil, false
}

func (o *observer) explainParts(s site, split func(field) []field) (effects []effect, ok bool) {
	samples := make([][]field, len(s.parts))
	for i, part := range s.parts {
		samples[i] = split(part)
	}
	if !haveOneLength(samples) || len(samples[0]) < 2 {
		return nil, false
	}
	for i := range samples[0] {
		more, ok := o.explain(s.column(samples, i))
		if !ok {
			return nil, false
		}
		effects = append(effects, more...)
	}
	return effects, true
}

func singlePieces(f field) []field {
	parts := make([]field, len(f))
	for i := range f {
		parts[i] = f[i : i+1]
	}
	return parts
}

// segmentsOf cuts a field, such as a URL, at the punctuation that most tokens do not have.
func segmentsOf(f field) []field {
	joins := func(p piece) bool { return p.isValue() || p.text == "-" || p.text == "_" }
	var segments []field
	for start := 0; start < len(f); {
		end := start + 1
		for end < len(f) && joins(f[start]) && joins(f[end]) {
			end++
		}
		segments = append(segments, f[start:end])
		start = end
	}
	return segments
}

// withoutSharedEnds leaves out the first and last pieces that all samples have.
func withoutSharedEnds(s site) site {
	parts := slices.Clone(s.parts)
	isShared := func(pieceOf func(field) piece) bool {
		return !slices.ContainsFunc(parts, func(f field) bool { return len(f) < 2 || pieceOf(f).text != pieceOf(parts[0]).text })
	}
	for isShared(func(f field) piece { return f[0] }) {
		for i := range parts {
			parts[i] = parts[i][1:]
		}
	}
	for isShared(func(f field) piece { return f[len(f)-1] }) {
		for i := range parts {
			parts[i] = parts[i][:len(parts[i])-1]
		}
	}
	return s.with(parts)
}

// noteSteady has the times in a field that did not vary judged later: a date may still follow the clock.
func (o *observer) noteSteady(s site) {
	for i, p := range s.parts[0] {
		if p.kind != clockPiece || o.trustsOneRun {
			continue
		}
		same := s.with(slices.Repeat([]field{s.parts[0][i : i+1]}, len(s.parts)))
		same.lines = slices.Repeat(s.lines[:1], len(s.lines))
		o.noteKindOfTime(s.node.key, p.text)
		o.steady = append(o.steady, func() {
			if e := o.explainAsTime(same); e != nil {
				e()
			}
		})
	}
}

// A timeKind is equal for the times that are likely to be one list.
type timeKind struct {
	key    string
	length int
}

func (o *observer) noteKindOfTime(key, text string) {
	kind := timeKind{key, len(text)}
	if o.steadyByKind[kind] == nil {
		o.steadyByKind[kind] = map[string]bool{}
	}
	o.steadyByKind[kind][text] = true
}

func (o *observer) explainAsTime(s site) effect {
	texts := s.texts()
	e := clock.Evidence{
		Recorded:    clock.Sample{Text: texts[0], Window: o.Clock.windowOf(o.call)},
		Key:         s.node.key,
		Before:      s.before(),
		Zones:       o.zones,
		WasSent:     o.requests.has(texts[0], o.index),
		BesideClock: o.followsClock,
		AmongOthers: len(o.steadyByKind[timeKind{s.node.key, len(texts[0])}]) > 2,
	}
	for k, run := range s.runs {
		e.Live = append(e.Live, clock.Sample{Text: texts[k+1], Window: o.windows[run]})
	}
	r, ok := o.inferTime(e)
	if !ok || (r.IsBareNumber() && stepsEvenly(texts[1:])) {
		return nil
	}
	return func() {
		o.followsClock = o.followsClock || r.IsObservedClock()
		found := finding{span: s.span(), shape: r}
		if parts := r.Find(texts[0]); len(parts) > 0 {
			found.span = span{Start: found.Start + parts[0].Start, End: found.Start + parts[0].End}
		}
		s.node.evidence.findings = append(s.node.evidence.findings, found)
		if r.MayBeCarried() {
			o.follow(s, r)
		}
	}
}

// stepsEvenly reports whether each run changes a number by the same amount. Runs are not evenly spaced, so that is a count.
func stepsEvenly(texts []string) bool {
	var steps []int
	for i := 1; i < len(texts); i++ {
		steps = append(steps, numberOrZero(texts[i])-numberOrZero(texts[i-1]))
	}
	return len(steps) >= 2 && steps[0] != 0 && allEqual(steps)
}

func (o *observer) inferTime(e clock.Evidence) (_ clock.Rule, ok bool) {
	r, ok := clock.Infer(e)
	if ok || o.trustsOneRun {
		return r, ok
	}
	why := clock.Contradiction(e)
	// A clock that is ahead may have been so when the tape was recorded.
	if skewed := o.Clock; o.Runs[0].Clock.Ahead != 0 {
		skewed.Ahead = o.Runs[0].Clock.Ahead
		e.Recorded.Window = skewed.windowOf(o.call)
		r, ok = clock.Infer(e)
	}
	if ok || why == "" {
		return r, ok
	}
	e.Recorded.Window = clock.Window{}
	r, ok = clock.Infer(e)
	isSame := func(earlier tape.Rule) bool { return earlier.Call == poolName(o.call) && earlier.Vary == r.String() }
	if ok && slices.ContainsFunc(o.Earlier, isSame) {
		return r, true
	}
	o.note(fmt.Sprintf("%s: %s; if the server is right, run --update --learn", o.call.Label, why))
	return r, false
}

// follow notes the live values that stand for a recorded one.
func (o *observer) follow(s site, found shape) {
	texts := s.texts()
	if o.isSentBack(s, texts[0]) || (isPort(found) && o.requests[texts[0]] > o.index) {
		o.carried++
	}
	for k, run := range s.runs {
		r := renaming{minted: o.minted[run], label: o.call.Label}
		r.mintID(found, texts[0], texts[k+1], nameOf(s.node, s.span()))
		r.mintAround(s.lines[0], s.parts[0].span(), s.lines[k+1], s.parts[k+1].span(), s.node.key)
		o.minted[run] = r.minted
	}
}

func (o *observer) isSentBack(s site, value string) bool {
	sendsBack := func(text, key string) bool { return o.requests.sendsBack(text, key, o.index) }
	withPrefix := prefixOf(s.lines[0], s.parts[0].span()) + value
	isMarked := strings.HasSuffix(s.lines[0][:s.parts[0].span().Start], "#")
	return sendsBack(value, s.node.key) || sendsBack(value, s.before()) || (isMarked && sendsBack(value, "id")) ||
		(withPrefix != value && o.requests[withPrefix] > o.index)
}
