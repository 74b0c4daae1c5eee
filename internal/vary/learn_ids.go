package vary

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

type alphabet struct{ class, withoutJoiners, characters string }

// alphabets are the classes of characters that ids are made of, narrowest first. A few samples
// often lack the "_" or "-" that their generator has, so each class of letters allows those.
var alphabets = []alphabet{
	{"[0-9]", "[0-9]", digits},
	{"[0-9a-f]", "[0-9a-f]", digits + "abcdef"},
	{"[0-9A-F]", "[0-9A-F]", digits + "ABCDEF"},
	{"[0-9A-Z]", "[0-9A-Z]", digits + upper},
	{"[0-9a-z_]", "[0-9a-z]", digits + lower + "_"},
	{"[0-9A-Za-z_-]", "[0-9A-Za-z]", digits + upper + lower + "_-"},
	{"[0-9A-Za-z+/_-]", "[0-9A-Za-z+/]", digits + upper + lower + "+/_-"},
}

// base64InURL counts an escaped + or / as one character, so that the length of an id is fixed.
var base64InURL = alphabet{class: "(?:[0-9A-Za-z/]|%2[BF])", withoutJoiners: "(?:[0-9A-Za-z/]|%2[BF])"}

var base64Escapes = strings.NewReplacer("%2B", "+", "%2F", "/")

func unescapeEach(texts []string) []string {
	unescaped := make([]string, len(texts))
	for i, text := range texts {
		unescaped[i] = base64Escapes.Replace(text)
	}
	return unescaped
}

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// alphabetOf returns the index of the narrowest alphabet that has all the characters of some texts, or -1.
func alphabetOf(texts []string) int {
	for i, alphabet := range alphabets {
		if !slices.ContainsFunc(texts, func(text string) bool { return strings.Trim(text, alphabet.characters) != "" }) {
			return i
		}
	}
	return -1
}

// A learnedID is the shape of a random id, in parts that can be pooled.
type learnedID struct {
	idShape
	prefix, class, suffix string
	shortest, longest     int
}

func (id learnedID) compiled() learnedID {
	count := strconv.Itoa(id.longest)
	if id.shortest < id.longest {
		count = fmt.Sprintf("%d,%d", id.shortest, id.longest)
	}
	// The pattern is made of quoted text and a class, so it is valid.
	id.idShape, _ = parseIDShape(regexp.QuoteMeta(id.prefix) + id.class + "{" + count + "}" + regexp.QuoteMeta(id.suffix))
	return id
}

// namesID reports whether a key or word says that a number is an id.
func namesID(name string) bool {
	return isNamedAs(name, "id", "pid", "ppid", "nonce", "token", "handle", "otp", "pin", "code")
}

// isNamedAs reports whether a name is one of some words, or ends in one as user_id, userId and userIDs do.
func isNamedAs(name string, words ...string) bool {
	name = strings.TrimSuffix(name, "s")
	return slices.ContainsFunc(words, func(word string) bool {
		start := len(name) - len(word)
		if start < 0 || !strings.EqualFold(name[start:], word) {
			return false
		}
		return start == 0 || name[start-1] == '_' || (unicode.IsUpper(rune(name[start])) && !unicode.IsUpper(rune(name[start-1])))
	})
}

func countDistinct(texts []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(texts))))
}

// withoutQuickRepeats drops each run's text that repeats the one before it within a second. Some ids,
// such as the hash of a git commit, depend on the time in whole seconds. Texts has the recorded one first.
func (o *observer) withoutQuickRepeats(texts []string, runs []int) []string {
	kept := []string{texts[0]}
	keptAt := o.Clock.windowOf(o.call).End
	for k, run := range runs {
		text, at := texts[k+1], o.windows[run].End
		isQuick := !at.IsZero() && at.Sub(keptAt).Abs() < time.Second
		if isQuick && text == kept[len(kept)-1] {
			continue
		}
		kept = append(kept, text)
		keptAt = at
	}
	return kept
}

func (o *observer) explainAsID(s site) effect {
	const fewestSamples = 4
	texts := s.texts()
	lives := texts[1:]
	samples := o.withoutQuickRepeats(texts, s.runs)
	// An id that is the same in each run is a real change, and one with a few values is a choice.
	isFresh := o.trustsOneRun || (len(lives) > 1 && 4*countDistinct(samples) > 3*len(samples) && !allEqual(lives))
	if !isFresh || haveSamePieces(s.parts) || slices.ContainsFunc(texts, func(text string) bool { return len(text) > longestID }) {
		return nil
	}
	found := finding{span: s.span()}
	compound := slices.IndexFunc(compoundShapes, func(name string) bool { return fitsAll(name, texts) })
	switch {
	case compound >= 0:
		found.shape = namedShape(compoundShapes[compound])
	case alphabetOf(texts) == 0:
		found = o.numberID(s, texts)
	case alphabetOf(unescapeEach(texts)) > 0:
		found = o.randomID(s, texts)
	}
	if found.shape == nil {
		return nil
	}
	return func() {
		s.node.evidence.findings = append(s.node.evidence.findings, found)
		hadQuickRepeats := len(samples) < len(texts)
		if hadQuickRepeats && len(samples) < fewestSamples {
			o.needsLaterRun = true
		}
		o.follow(s, found.shape)
	}
}

// haveSamePieces reports whether some fields differ only in the order of their pieces, as a/b/c and c/a/b do.
func haveSamePieces(fields []field) bool {
	sums := make([]uint64, len(fields))
	for i, f := range fields {
		for _, p := range f {
			sums[i] += hashOf(p.text)
		}
	}
	return allEqual(sums)
}

func fitsAll(name string, texts []string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool {
		return !slices.Equal(namedShape(name).Find(text), []span{{End: len(text)}})
	})
}

// numberID returns a finding with a shape if a number is an id. Without a sign of that it is a count or a measure.
func (o *observer) numberID(s site, texts []string) finding {
	const tooLongForACount = 13
	before := s.lines[0][:s.parts[0].span().Start]
	name := nameOf(s.node, s.span())
	isCounter := countsUp(texts[1:])
	isLong := len(texts[0]) >= shortestUnique
	hasPrefix := strings.HasSuffix(before, "#") || strings.HasSuffix(before, "/") || prefixOf(s.lines[0], s.parts[0].span()) != ""
	isReference := hasPrefix || isNamedAs(name, "number", "no", "ref", "reference", "confirmation", "session", "seed")
	// A short code is a status, such as 404.
	isNamedID := namesID(name) && (isLong || !isNamedAs(name, "code"))

	found := finding{span: s.span()}
	switch {
	case leadsToPort(name, before) && fitsAll("port", texts):
		found.shape = namedShape("port")
	case isNamedAs(name, "pid", "ppid") || strings.EqualFold(name, "process") || len(texts[0]) >= tooLongForACount:
		found.shape = namedShape("number")
	case o.isSentBack(s, texts[0]) || o.isEcho(s, texts) || isNamedID || (isReference && isLong && !isCounter):
		found.shape = namedShape("number")
		found.mayHideState = isCounter
		if isCounter && !o.trustsOneRun {
			o.note(o.call.Label + ": its id counts up from run to run, so the server keeps state; --setup CMD can reset it")
		}
	}
	return found
}

// leadsToPort reports whether a number's name, or the text before it, says that it is a port.
func leadsToPort(name, before string) bool {
	hasHost := strings.Contains(before, "://") || strings.Contains(before, ".") ||
		strings.HasSuffix(before, "]:") || name == "localhost"
	return isNamedAs(name, "port", "addr") || name == "address" || (hasHost && strings.HasSuffix(before, ":"))
}

// isEcho reports whether each run has at a site the id that it minted for the recorded one.
func (o *observer) isEcho(s site, texts []string) bool {
	for k, run := range s.runs {
		if live, ok := o.minted[run].Lookup(texts[0]); !ok || live != texts[k+1] {
			return false
		}
	}
	// A count of rows keeps step with the id of the last one.
	return len(texts[0]) >= shortestUnique || o.requests.has(texts[0], o.index)
}

// countsUp reports whether each number is a little more than the one before.
func countsUp(texts []string) bool {
	const largestStep = 1000
	for i := 1; i < len(texts); i++ {
		if step := numberOrZero(texts[i]) - numberOrZero(texts[i-1]); step <= 0 || step > largestStep {
			return false
		}
	}
	return true
}

// randomID returns a finding with a shape if some words are random.
func (o *observer) randomID(s site, texts []string) finding {
	unescaped := unescapeEach(texts)
	prefix, rests := withoutFixedPrefix(unescaped)
	isNumbered := alphabetOf(rests) == 0
	isSentBack := o.isSentBack(s, texts[0]) || o.isEcho(s, texts)
	if !isSentBack && (!looksRandom(rests) || (isNumbered && countsUp(rests[1:]))) {
		return finding{}
	}
	// Only more runs can tell such an id from one of a few words.
	o.isAmbiguous = o.isAmbiguous || (!isSentBack && !strings.ContainsFunc(strings.Join(rests, ""), isDigit))

	alphabet := alphabets[alphabetOf(rests)]
	following := s.lines[0][s.parts[0].span().End:]
	switch {
	case !slices.Equal(unescaped, texts) || strings.HasPrefix(following, "%3D"):
		alphabet = base64InURL
	case strings.HasPrefix(following, "=") && strings.Contains(alphabet.class, "A-Za-z"):
		alphabet = alphabets[len(alphabets)-1]
	}
	id := learnedID{prefix: prefix, class: alphabet.class}
	found := finding{span: s.span(), mayHideState: isNumbered && countsUp(rests[1:])}
	id.shortest, id.longest = lengthsOf(rests)
	found.hasOpenLength = id.shortest < id.longest || isNumbered || dropsZeros(id)
	if found.hasOpenLength {
		id.shortest = max(1, id.shortest-4)
		id.longest = min(longestID, id.longest+2)
	}
	if alphabet.class != alphabet.withoutJoiners {
		// The "sess_" of sess_x7-Kq is in the alphabet, so only the shape can tell it from the id.
		before, after, areFixed := s.runsBeside(alphabet.characters)
		if areFixed {
			id.prefix = before + id.prefix
			id.suffix = after
			found.span = span{Start: found.Start - len(before), End: found.End + len(after)}
		} else {
			id.class = alphabet.withoutJoiners
		}
	}
	found.shape = id.compiled()
	return found
}

// withoutFixedPrefix splits off letters such as "req" or "0x" that all texts start with, if hex digits follow.
func withoutFixedPrefix(texts []string) (prefix string, rests []string) {
	for _, hex := range []string{digits + "abcdef", digits + "ABCDEF"} {
		prefix = strings.TrimRight(texts[0], hex)
		if afterLetters := strings.TrimRight(texts[0], digits); alphabetOf(trimEach(texts, afterLetters)) == 0 {
			prefix = afterLetters
		}
		rests = trimEach(texts, prefix)
		hasOtherStart := slices.ContainsFunc(texts, func(text string) bool { return !strings.HasPrefix(text, prefix) })
		isWord := prefix == "0x" || !strings.ContainsFunc(prefix, isDigit)
		if isWord && !hasOtherStart && !slices.Contains(rests, "") && strings.Trim(strings.Join(rests, ""), hex) == "" {
			return prefix, rests
		}
	}
	return "", texts
}

func trimEach(texts []string, prefix string) []string {
	rests := make([]string, len(texts))
	for i, text := range texts {
		rests[i] = strings.TrimPrefix(text, prefix)
	}
	return rests
}

func lengthsOf(texts []string) (shortest, longest int) {
	shortest = len(texts[0])
	for _, text := range texts {
		shortest = min(shortest, len(text))
		longest = max(longest, len(text))
	}
	return shortest, longest
}

// dropsZeros reports whether an id has the length of a pointer, or of Math.random().toString(), which is now and then shorter.
func dropsZeros(id learnedID) bool {
	isRandomHex := id.class == "[0-9a-f]" && (id.longest == 13 || id.longest == 14)
	isRandomBase36 := id.class == "[0-9a-z_]" && (id.longest == 10 || id.longest == 11)
	return id.prefix == "0x" || isRandomHex || isRandomBase36
}

// looksRandom tells generated texts from words, and from amounts such as 12KB.
func looksRandom(texts []string) bool {
	const shortestWithoutDigits = 8
	shortest, longest := lengthsOf(texts)
	units := make([]string, len(texts))
	for i, text := range texts {
		units[i] = strings.TrimLeft(text, digits)
	}
	isAmount := units[0] != "" && allEqual(units)
	hasDigit := strings.ContainsFunc(strings.Join(texts, ""), isDigit)
	isMixed := func(text string) bool {
		return strings.ContainsFunc(text[1:], unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
	}
	isCode := shortest > shortestUnique && strings.Trim(strings.Join(texts, ""), upper) == ""
	isEven := shortest == longest && (shortest >= shortestWithoutDigits || isCode || slices.ContainsFunc(texts, isMixed))
	return !isAmount && shortest >= shortestUnique && (hasDigit || isEven)
}

// runsBeside returns the runs of some characters before and after a site, and whether each sample has the same ones.
func (s site) runsBeside(characters string) (before, after string, areFixed bool) {
	for i, line := range s.lines {
		place := s.parts[i].span()
		start := len(strings.TrimRight(line[:place.Start], characters))
		end := len(line) - len(strings.TrimLeft(line[place.End:], characters))
		if i > 0 && (line[start:place.Start] != before || line[place.End:end] != after) {
			return "", "", false
		}
		before, after = line[start:place.Start], line[place.End:end]
	}
	return before, after, true
}
