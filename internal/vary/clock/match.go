package clock

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// split returns each item's text, or nil unless the whole text has this layout.
func (l layout) split(text string) []string {
	parts := make([]string, len(l))
	if l.match(text, 0, parts) != len(text) {
		return nil
	}
	return parts
}

// match returns where the layout ends if it starts at the offset, or -1. It fills in parts, unless that is nil.
func (l layout) match(text string, at int, parts []string) int {
	for i := 0; i < len(l); i++ {
		if l[i].verb == '[' {
			end := i + l[i:].index("]")
			if l[i+1:end].match(text, at, nil) < 0 {
				i = end
			}
			continue
		}
		end := l[i].match(text, at)
		if end < 0 {
			return -1
		}
		// Some names of a list have a dot and others do not: "déc." and "mai".
		if l[i].nameKinds() != 0 && i+1 < len(l) && runeAt(text, end) == '.' {
			end++
		}
		if parts != nil {
			parts[i] = text[at:end]
		}
		at = end
	}
	return at
}

// endIn is like match, but refuses a match inside a longer word or number.
func (l layout) endIn(text string, at int) int {
	end := l.match(text, at, nil)
	if end < 0 || !endsWord(text, end) || followsNumber(text, at, ':') && l.has("HI") && !l.has("d") {
		return -1
	}
	isNumber := len(l) == 1 || l.has("s") || l[1].text == "." || l[len(l)-2].text == "."
	if isNumber && (followsNumber(text, at, '.') || precedesNumber(text, end, '.')) {
		return -1
	}
	return end
}

func (it item) match(text string, at int) int {
	switch it.verb {
	case 0:
		return matchLiteral(it.text, text, at)
	case ']':
		return at
	case 'a', 'A', 'b', 'B', 'p':
		return phraseEnd(text, at, it.nameKinds())
	case 'o':
		if end := wordEnd(text, at); hasAny([]string{text[at:end]}, "st nd rd th er") {
			return end
		}
		return at
	case 'z', 'Z':
		return it.matchZone(text, at)
	case '*':
		if runeBefore(text, at) != '(' {
			return skip(text, at, func(r rune) bool { return r == '.' || unicode.IsDigit(r) })
		}
		const longestZoneName = 200
		if size := strings.IndexByte(text[at:min(len(text), at+longestZoneName)], ')'); size > 0 {
			return at + size
		}
		return -1
	}
	return it.matchNumber(text, at)
}

// matchLiteral lets a space match several, since "Dec  5" is padded with them.
func matchLiteral(literal, text string, at int) int {
	for i := range len(literal) {
		if at == len(text) || text[at] != literal[i] {
			return -1
		}
		at++
		if literal[i] == ' ' && !strings.HasPrefix(literal[i+1:], " ") {
			at = skip(text, at, func(r rune) bool { return r == ' ' })
		}
	}
	return at
}

func (it item) matchNumber(text string, at int) int {
	fewest, most := 2, 2
	switch {
	case it.verb == 'Y':
		fewest, most = 4, 4
	case it.verb == 's':
		fewest, most = 10+it.width(), 10+it.width()
	case it.verb == 'f':
		fewest, most = 1, 9
	case it.verb == 'j':
		fewest, most = 1, 3
	case it.flag == '-' || it.is("wVq"):
		fewest = 1
	}
	value, count, end := digitsAt(text, at, most)
	if count < fewest || !it.allows(value) {
		return -1
	}
	return end
}

func (it item) allows(value int64) bool {
	switch it.verb {
	case 'Y':
		return 1900 <= value && value < 2200 || 2450 <= value && value < 2700
	case 'm':
		return 1 <= value && value <= 12
	case 'd':
		return 1 <= value && value <= 31
	case 'V', 'j', 'q':
		return 1 <= value && value <= 366
	case 'w':
		return value <= 7
	case 'H':
		return value <= 24
	case 'I':
		return value <= 12
	case 'M', 'S':
		return value <= 59
	}
	return value >= 0
}

// width returns the 3 of %3f or %3s, or 0.
func (it item) width() int {
	if unicode.IsDigit(rune(it.flag)) {
		return int(it.flag - '0')
	}
	return 0
}

func hasLeadingZero(number string) bool {
	value, count, _ := digitsAt(number, 0, 2)
	return count == 2 && value < 10
}

// checkForm compares what a layout leaves open, such as the language, with the recorded text.
func (l layout) checkForm(recorded, live []string) error {
	for i, it := range l {
		was, is := recorded[i], live[i]
		wasWidth, width := utf8.RuneCountInString(was), utf8.RuneCountInString(is)
		switch {
		case is == "":
		case it.nameKinds() != 0:
			isSameCase := unicode.IsUpper(runeAt(was, 0)) == unicode.IsUpper(runeAt(is, 0))
			if !isSameCase || meanings(is, was, it.nameKinds()) == 0 {
				return fmt.Errorf("has %q, which is not written like %q", is, was)
			}
		case it.verb == 'f' && it.width() > 0 && width != it.width():
			// Go and Postgres trim a fraction's zeros. One that ends in a zero shows that this server does not.
			// Microseconds that lose three digits are far more likely to have become milliseconds.
			isOtherUnit := it.width() == 6 && width <= 3
			isTrimmed := width < it.width() && !isOtherUnit && !strings.HasSuffix(is, "0") && !strings.HasSuffix(was, "0")
			if !isTrimmed {
				return fmt.Errorf("has a fraction of width %d, not %d", width, it.width())
			}
		case it.flag == '-' && wasWidth == 1 && hasLeadingZero(is):
			return fmt.Errorf("pads %s with a zero", is)
		}
	}
	return nil
}
