package term

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Reveal spells out, as <U+200B>, the characters of text that are invisible or that pose as letters of a Latin word.
func Reveal(text string) string { return reveal(text, codePoint) }

// RevealKeys is Reveal for a jq path. It writes escapes, so that the path still works, and also reveals loose accents.
func RevealKeys(path string) string {
	isAccent := func(r rune) bool { return r >= 0x300 && r <= 0x36f }
	return spellOut(reveal(path, jsonEscape), isAccent, jsonEscape)
}

// RevealChange is Reveal for a word or phrase and the one that replaced it.
// If the two look the same, it spells out whatever tells them apart.
func RevealChange(old, fresh string) (shownOld, shownFresh string) {
	if Appearance(old) != Appearance(fresh) {
		return Reveal(old), Reveal(fresh)
	}
	start, end := CommonEnds(old, fresh)
	show := func(text, other string) string {
		inOther := map[rune]bool{}
		for _, r := range other {
			inOther[r] = true
		}
		differs := func(r rune) bool {
			isPlain := r >= ' ' && r <= '~'
			return !isPlain && (!inOther[r] || unicode.IsMark(r) || isInvisible(r))
		}
		return text[:start] + spellOut(text[start:len(text)-end], differs, codePoint) + text[len(text)-end:]
	}
	shownOld = show(old, fresh[start:len(fresh)-end])
	shownFresh = show(fresh, old[start:len(old)-end])
	if Appearance(shownOld) == Appearance(shownFresh) {
		// The same characters have changed places.
		return show(old, ""), show(fresh, "")
	}
	return shownOld, shownFresh
}

var trailingSpaces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` +[\r\n]`) })

// RevealTrailingSpaces spells out the spaces that end a line of text. After is what follows text.
func RevealTrailingSpaces(text, after string) string {
	spell := func(spaces string) string { return strings.ReplaceAll(spaces, " ", codePoint(' ')) }
	text = trailingSpaces().ReplaceAllStringFunc(text, spell)
	words := strings.TrimRight(text, " ")
	if words == text {
		return text
	}
	after = strings.TrimLeft(after, " ")
	if after == "" || after[0] == '\r' || after[0] == '\n' {
		return words + spell(text[len(words):])
	}
	return text
}

// Appearance returns the same for two texts that a reader could take for one another.
func Appearance(text string) string {
	return Safe(strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
			return r
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.Is(unicode.Pd, r):
			return '-'
		case isInvisible(r):
			return -1
		}
		return asciiTwin(r)
	}, norm.NFKD.String(text)))
}

// CommonEnds returns how many bytes a and b share at their start, and how many more at their end, in whole characters.
func CommonEnds(a, b string) (start, end int) {
	shortest := min(len(a), len(b))
	for start < shortest && a[start] == b[start] {
		start++
	}
	isInsideRune := func(text string, at int) bool { return at < len(text) && !utf8.RuneStart(text[at]) }
	for start > 0 && (isInsideRune(a, start) || isInsideRune(b, start)) {
		start--
	}
	for end < shortest-start && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	for end > 0 && isInsideRune(a, len(a)-end) {
		end--
	}
	return start, end
}

func codePoint(r rune) string { return fmt.Sprintf("<%U>", r) }

func jsonEscape(r rune) (escaped string) {
	for _, unit := range utf16.AppendRune(nil, r) {
		escaped += fmt.Sprintf(`\u%04x`, unit)
	}
	return escaped
}

// spellOut rewrites the characters that isChosen picks. It keeps invalid bytes, which Safe shows.
func spellOut(text string, isChosen func(rune) bool, spell func(rune) string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if isChosen(r) && r != utf8.RuneError {
			out.WriteString(spell(r))
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

func reveal(text string, spell func(rune) string) string {
	var out strings.Builder
	var previous rune
	for len(text) > 0 {
		// One word, with what stands before it.
		end := len(text) - len(strings.TrimLeftFunc(skipNonLetters(text), unicode.IsLetter))
		isDisguised := posesAsLatin(skipNonLetters(text[:end]))
		out.WriteString(spellOut(text[:end], func(r rune) bool {
			isHidden := isInvisible(r) && !isOrdinaryAfter(previous, r)
			previous = r
			return isHidden || (isDisguised && unicode.IsLetter(r) && asciiTwin(r) != r)
		}, spell))
		text = text[end:]
	}
	return out.String()
}

func skipNonLetters(text string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// posesAsLatin reports whether a word has ASCII letters, and besides them only their twins and other Latin letters.
func posesAsLatin(word string) bool {
	isASCII := func(r rune) bool { return r < utf8.RuneSelf }
	isForeign := func(r rune) bool { return !unicode.Is(unicode.Latin, asciiTwin(r)) }
	return strings.ContainsFunc(word, isASCII) && !strings.ContainsFunc(word, isForeign)
}

func isInvisible(r rune) bool {
	const blankBraille = 0x2800
	if r < 0xa0 {
		return false
	}
	return r == blankBraille || unicode.In(r, unicode.Cf, unicode.Z, unicode.Co,
		unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}

// isOrdinaryAfter reports whether an invisible character is part of the spelling of Persian, Indic or CJK text, or of an emoji.
func isOrdinaryAfter(previous, r rune) bool {
	const (
		firstArabic = 0x600
		nonJoiner   = 0x200c
		joiner      = 0x200d
		wideSpace   = 0x3000
		asEmoji     = 0xfe0f
	)
	if previous == asEmoji {
		return r == joiner
	}
	isOrdinary := r == nonJoiner || r == joiner || r == wideSpace || r == asEmoji
	return isOrdinary && previous >= firstArabic && !isInvisible(previous)
}

// twins has pairs of characters: one that is not ASCII, and the ASCII one that it looks like.
const twins = "аaсcԁdеeһhіiјjӏlоoрpԛqѕsԝwхxуyАAВBСCЕEНHІIЈJКKМMОOРPЅSТTХXУY" + // Cyrillic
	"οoνvρpϲcϳjΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧX" + // Greek
	"օoսuոnհhɑaɡg" + // Armenian and phonetic
	"‘'’'ʼ'′'“\"”\"−-⁄/∕/∶:∗*"

// asciiTwin returns the ASCII character that r looks like, or r.
func asciiTwin(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	if at := strings.IndexRune(twins, r); at >= 0 {
		return rune(twins[at+utf8.RuneLen(r)])
	}
	return r
}
