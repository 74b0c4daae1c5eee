package clock

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A role is what a piece adds to a time. A time has each role at most once, in any order.
type role uint16

const (
	roleDate role = 1 << iota
	roleYear
	roleWeekday
	roleClock
	roleSeconds
	roleZone
	roleZoneName
	roleMonotonic
)

// A piece is a date, a time of day or the like. Its layouts follow each other, with gaps between them.
type piece struct {
	layouts     []layout
	adds, needs role
	firstName   wordKind // if it starts with a name
}

// pieces is the grammar of times. A ~ is a gap: see gapEnds.
var pieces = sync.OnceValue(func() []piece {
	var all []piece
	add := func(adds, needs role, templates ...string) {
		for _, template := range templates {
			p := piece{adds: adds, needs: needs}
			for text := range strings.SplitSeq(template, "~") {
				p.layouts = append(p.layouts, pieceLayout(text))
			}
			p.firstName = p.layouts[0][0].nameKinds()
			all = append(all, p)
		}
	}
	const date, clock = roleDate | roleYear, roleClock | roleSeconds
	for _, mark := range []string{"-", "/", ".", ". ", "_", "\u200f/"} {
		for _, order := range []string{"%Y %-m %-d", "%-m %-d %Y", "%-d %-m %Y", "%-m %-d %y", "%-d %-m %y", "%y %-m %-d"} {
			add(date, 0, strings.ReplaceAll(order, " ", mark))
		}
	}
	add(date, 0, "%-d%o~%b~%Y", "%b~%-d%o~%Y", "%-d-%b-%y", "%Y.~%b~%-d", "%Y-%b-%-d", "%Y m. %b %-d", "%Y. gada %-d. %b",
		"%b~%Y", "%Y年%-m月%-d日", "%Y년 %-m월 %-d일", "%Y年%-m月", "%Y-%m", "%Y-W%V", "%Y%m%d", "%Y, %-m, %-d")
	add(roleDate, 0, "%-d%o~%b", "%b~%-d%o", "%-m月%-d日", "%-m월 %-d일")
	add(roleDate, roleWeekday, "%-m/%-d", "%-d/%-m")
	add(date|clock, 0, "%Y%m%d%H%M%S", "%Y%m%d%H%M%S%3f", "%Y%m%dT%H%M", "%Y%m%d_%H%M",
		"%Y, %-m, %-d, %-H, %-M[, %-S][, %-f]")
	add(roleWeekday, 0, "%a")
	addAfterHour := func(adds role, templates ...string) {
		for _, rest := range templates {
			add(adds, 0, "%-H"+rest, "%-I"+rest+"~%p", "%p~%-I"+rest)
		}
	}
	addAfterHour(roleClock, ":%M", "時%-M分", "时%-M分", "시 %-M분", " h %M")
	addAfterHour(clock, ":%M:%S", ":%M:%S.%f", ":%M:%S,%f", " h %M min %S s")
	addAfterHour(clock, "時%-M分%-S秒", "时%-M分%-S秒", "시 %-M분 %-S초")
	add(clock, 0, "%-H.%M.%S")
	add(clock, roleDate, "%-H.%M", "%-I.%M.%S~%p", "%H%M%S", "%H%M%S.%f", "%H-%M-%S", "%H-%M-%S-%3f",
		"%H-%M-%S.%f", "%H_%M_%S")
	add(roleYear, roleDate|roleClock, " %Y")
	add(roleZone, roleClock, "%Z", " %Z", " (%Z)")
	add(roleZoneName, roleZone, " %Z", " (%*)")
	add(roleMonotonic, roleZoneName, " m=+%*")
	return all
})

// pieceLayout parses a layout of our own, which need not be a whole time.
func pieceLayout(text string) layout {
	l, err := parseLayout("%Y" + text)
	if err != nil {
		panic(err)
	}
	return l[1:]
}

// A reader finds the longest time that starts at one offset, and each layout that it can have.
type reader struct {
	text    string
	start   int
	end     int
	layouts []layout
}

var isoLayouts = sync.OnceValue(func() []layout {
	return []layout{pieceLayout("%Y-%-m-%-dT%-H:%M:%S%Z"), pieceLayout("%Y-%-m-%-dT%-H:%M:%S.%f%Z")}
})

func readTime(text string, at int) (end int, layouts []layout) {
	// Most times are like this, and nothing after the offset belongs to them.
	for i, l := range isoLayouts() {
		if end := l.match(text, at, nil); end >= 0 && endsWord(text, end) {
			return end, isoLayouts()[i : i+1]
		}
	}
	r := reader{text: text, start: at, end: -1}
	r.extend(at, 0, nil)
	return r.end, r.layouts
}

// extend tries each piece after those that are in l.
func (r *reader) extend(at int, roles role, l layout) {
	all := pieces()
	gaps := []int{at}
	if roles != 0 {
		r.offer(at, roles, l)
		gaps = gapEnds(r.text, at)
	}
	for _, next := range gaps {
		_, digits, afterDigits := digitsAt(r.text, next, 5)
		names := r.namesAt(next)
		if digits == 0 && names == 0 && (roles&roleClock == 0 || next > at+1) {
			continue
		}
		for i := range all {
			p := &all[i]
			if p.adds&roles != 0 || p.needs&^roles != 0 {
				continue
			}
			first := p.layouts[0]
			var mayMatch bool
			switch {
			case p.needs&(roleClock|roleZone|roleZoneName) != 0:
				isAfterDot := r.text[at:next] == "." && l[len(l)-1].verb == 'p'
				mayMatch = (next == at || isAfterDot) && r.allowsTail(next, roles, p)
			case p.firstName != 0:
				mayMatch = p.firstName&names != 0
			case digits > 0 && first[1].verb == 0:
				mayMatch = afterDigits < len(r.text) && r.text[afterDigits] == first[1].text[0]
			default:
				// The fields touch each other, as in 20261225 or 25th.
				mayMatch = digits > 4 || digits > 0 && first[1].verb == 'o'
			}
			if mayMatch {
				r.follow(at, next, roles|p.adds, l, p.layouts)
			}
		}
	}
}

// namesAt returns the kinds of name that may start at the offset. It keeps other words out of a time: "to" is Thursday
// in Finnish, T is Tuesday in Estonian, and only Asian scripts put "pm" first.
func (r *reader) namesAt(at int) wordKind {
	var kinds wordKind
	for _, p := range phrasesAt(r.text, at) {
		if len(p.text) > 1 && p.text != "to" {
			kinds |= p.kind
		}
	}
	if runeAt(r.text, at) < utf8.RuneSelf {
		kinds &^= halfOfDay
	}
	return kinds & (monthName | weekdayName | halfOfDay)
}

// allowsTail keeps the end of "09:00-10:00" from being an offset, and a remark in brackets from being a zone's name.
func (r *reader) allowsTail(at int, roles role, p *piece) bool {
	if p.adds == roleZoneName && p.layouts[0].has("*") {
		return strings.Contains(r.text[r.start:at], "GMT+") || strings.Contains(r.text[r.start:at], "GMT-")
	}
	isRange := strings.HasPrefix(strings.TrimPrefix(r.text[at:], " "), "-") && roles&roleSeconds == 0
	isISO := runeBefore(r.text, max(0, at-len("09:00"))) == 'T'
	return !isRange || isISO
}

// follow matches the rest of a piece at next. The text between at and next is a gap.
func (r *reader) follow(at, next int, roles role, l layout, rest []layout) {
	end := rest[0].match(r.text, next, nil)
	if end < 0 || unicode.IsDigit(runeBefore(r.text, end)) && unicode.IsDigit(runeAt(r.text, end)) {
		return
	}
	gap := r.text[at:next]
	if len(l) > 0 && l[len(l)-1].nameKinds() != 0 {
		gap = strings.TrimPrefix(gap, ".")
	}
	for strings.Contains(gap, "  ") {
		gap = strings.ReplaceAll(gap, "  ", " ")
	}
	l = slices.Clip(l)
	if gap != "" {
		l = append(l, item{text: gap})
	}
	l = append(l, rest[0]...)
	if len(rest) == 1 {
		r.extend(end, roles, l)
		return
	}
	for _, next := range gapEnds(r.text, end) {
		r.follow(end, next, roles, l, rest[1:])
	}
}

// offer keeps l if it is a whole time, and no shorter than the others.
func (r *reader) offer(end int, roles role, l layout) {
	if end < r.end || roles&(roleDate|roleClock) == 0 || l.endIn(r.text, r.start) != end {
		return
	}
	if month := l.index("b"); month >= 0 && roles&(roleYear|roleClock) == 0 {
		// In "3 out of 5", "out" is not the Portuguese October.
		name := l.split(r.text[r.start:end])[month]
		if len(name) <= 4 && unicode.IsLower(runeAt(name, 0)) && meanings(name, "", longMonth) == 0 || name == "may" {
			return
		}
	}
	if end > r.end {
		r.layouts = nil
	}
	r.end = end
	r.layouts = append(r.layouts, l)
}

// gapEnds returns each offset at which a gap that starts at this one can end. A gap is a few marks, spaces and
// joining words, such as ", " or " de ", and may be empty.
func gapEnds(text string, at int) []int {
	const longestGap = 8
	ends := append(make([]int, 0, longestGap), at)
	for len(ends) < longestGap {
		r, size := utf8.DecodeRuneInString(text[at:])
		if isSpace(r) || strings.ContainsRune(",.-/:_()’،\u200e\u200f", r) {
			at += size
		} else {
			at = phraseEnd(text, at, joiner)
		}
		if at < 0 {
			break
		}
		ends = append(ends, at)
	}
	return ends
}
