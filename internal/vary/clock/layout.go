package clock

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A layout is the form of a time, written in strftime's notation.
type layout []item

// An item is a field such as %-d, a bracket around an optional part, or, if verb is 0, literal text.
type item struct {
	verb, flag byte
	text       string
}

const knownFields = " Y y EY Ey m -m b B d -d o a A w V j q H -H I -I p M -M S -S f -f 3f 6f 9f s 3s 6s 9s z :z Z * "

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
			if len(text) > 2 && strings.ContainsAny(text[1:2], "-:E369") {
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
	case !l.has("YymbBdaAwVjqHIMSfs"):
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
