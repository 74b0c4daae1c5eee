package clock

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A layout is the form of a time, written in strftime's notation.
type layout []item

// An item is a field such as %-d, a bracket around an optional part, or, if verb is 0, literal text.
type item struct {
	verb, flag byte
	text       string
}

const knownFields = " Y y EY Ey m -m b B d -d o a A w H -H I -I p M -M S -S f -f 3f 6f 9f s 3s 6s 9s z :z Z * "

// namedLayouts are short names for the commonest layouts.
var namedLayouts = [...][2]string{
	{"iso", "%Y-%m-%dT%H:%M:%S%:z"},
	{"iso ms", "%Y-%m-%dT%H:%M:%S.%3f%:z"},
	{"iso µs", "%Y-%m-%dT%H:%M:%S.%6f%:z"},
	{"iso ns", "%Y-%m-%dT%H:%M:%S.%9f%:z"},
	{"unix", "%s"},
	{"unix ms", "%3s"},
	{"unix µs", "%6s"},
	{"unix ns", "%9s"},
}

func parseLayout(text string) (layout, error) {
	for _, named := range namedLayouts {
		if text == named[0] {
			text = named[1]
		}
	}
	var l layout
	isOpen := false
	for text != "" {
		size := 1
		switch text[0] {
		case '%':
			size = min(2, len(text))
			if len(text) > 2 && strings.Contains("-:E369", text[1:2]) {
				size = 3
			}
			if !strings.Contains(knownFields, " "+text[1:size]+" ") {
				return nil, fmt.Errorf("%q is not a field of a layout", text[:size])
			}
			field := item{verb: text[size-1]}
			if size == 3 {
				field.flag = text[1]
			}
			l = append(l, field)
		case '[', ']':
			if isOpen == (text[0] == '[') {
				return nil, errors.New("the layout's brackets must be in pairs, and not nested")
			}
			isOpen = !isOpen
			l = append(l, item{verb: text[0]})
		default:
			size = strings.IndexAny(text+"%", "%[]")
			l = append(l, item{text: text[:size]})
		}
		text = text[size:]
	}
	switch {
	case isOpen:
		return nil, errors.New("the layout lacks a ]")
	case !l.has("YymbBdaAwHIMSfs"):
		return nil, errors.New("the layout has no field of a time, such as %Y or %H")
	}
	return l, nil
}

func (l layout) String() string {
	var text []byte
	for _, it := range l {
		switch {
		case it.verb == 0:
			text = append(text, it.text...)
		case it.verb == '[' || it.verb == ']':
			text = append(text, it.verb)
		case it.flag == 0:
			text = append(text, '%', it.verb)
		default:
			text = append(text, '%', it.flag, it.verb)
		}
	}
	for _, named := range namedLayouts {
		if string(text) == named[1] {
			return named[0]
		}
	}
	return string(text)
}

func (it item) is(verbs string) bool { return strings.IndexByte(verbs, it.verb) >= 0 }

func (l layout) index(verbs string) int {
	return slices.IndexFunc(l, func(it item) bool { return it.is(verbs) })
}

func (l layout) has(verbs string) bool { return l.index(verbs) >= 0 }

// nameKinds returns the kinds of word that the item matches, or 0 if it is not a name.
func (it item) nameKinds() wordKind {
	switch it.verb {
	case 'b', 'B':
		return monthName
	case 'a', 'A':
		return weekdayName
	case 'p':
		return halfOfDay
	}
	return 0
}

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
	isNumber := len(l) == 1 || l.has("s") || l[1].text == "."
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
	case it.flag == '-' || it.verb == 'w':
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
		case it.nameKinds() != 0:
			isSameCase := unicode.IsUpper(runeAt(was, 0)) == unicode.IsUpper(runeAt(is, 0))
			if !isSameCase || meanings(is, was, it.nameKinds()) == 0 {
				return fmt.Errorf("has %q, which is not written like %q", is, was)
			}
		case it.verb == 'f' && it.width() > 0 && width != it.width():
			// Go and Postgres trim a fraction's zeros. One that ends in a zero shows that this server does not.
			isTrimmed := width < it.width() && !strings.HasSuffix(is, "0") && !strings.HasSuffix(was, "0")
			if !isTrimmed {
				return fmt.Errorf("has %d digits after the second, not %d", width, it.width())
			}
		case it.flag == '-' && wasWidth == 1 && hasLeadingZero(is):
			return fmt.Errorf("pads %s with a zero", is)
		}
	}
	return nil
}
