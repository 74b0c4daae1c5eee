package clock

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// sharedLayouts returns the layouts that every live sample has, each as strict as the samples allow.
func sharedLayouts(e Evidence) []layout {
	longest := slices.MaxFunc(e.Live, func(a, b Sample) int { return len(a.Text) - len(b.Text) })
	var shared []layout
	for _, l := range layoutsOf(longest.Text, e.Key) {
		l = withFraction(slices.Clone(l), e)
		var samples [][]string
		for _, s := range e.Live {
			samples = append(samples, l.split(s.Text))
		}
		if slices.ContainsFunc(samples, func(parts []string) bool { return parts == nil }) {
			continue
		}
		l = narrowed(l, samples)
		shared = append(shared, l)
		i := l.index("Yy")
		isGregorian := i < 0 || len(l) == 1 || l[i].verb == 'Y' && strings.HasPrefix(samples[0][i], "20")
		if !isGregorian {
			buddhist := slices.Clone(l)
			buddhist[i].flag = 'E'
			shared = append(shared, buddhist)
		}
	}
	return shared
}

// withFraction decides whether the fraction of a second has a width, and whether it may be missing.
func withFraction(l layout, e Evidence) layout {
	i := l.index("f")
	if i < 0 || l[i].flag != 0 {
		return l
	}
	optional := slices.Concat(l[:i-1], layout{{verb: '['}, l[i-1], l[i], {verb: ']'}}, l[i+1:])
	widthOf := func(s Sample) int {
		if parts := optional.split(s.Text); parts != nil {
			return utf8.RuneCountInString(parts[i+1])
		}
		return 0
	}
	fewest, most := 9, 0
	for _, s := range e.Live {
		fewest = min(fewest, widthOf(s))
		most = max(most, widthOf(s))
	}
	recorded := widthOf(e.Recorded)
	isTrimmed := l.has("s") || fewest != most || most%3 != 0 || recorded%3 != 0
	switch {
	case !isTrimmed:
		l[i].flag = byte('0' + most)
	case fewest == 0 || max(most, recorded) <= 3:
		// One trimmed time in a thousand has no milliseconds.
		return optional
	}
	return l
}

// narrowed adds to l what the samples show: padding, the form of an offset, and whether names are long.
func narrowed(l layout, samples [][]string) layout {
	isISO := strings.Contains(l.String(), "%Y-%-m-%-d")
	var result layout
	for i, it := range l {
		all := func(holds func(string) bool) bool {
			return !slices.ContainsFunc(samples, func(parts []string) bool { return !holds(parts[i]) })
		}
		switch it.verb {
		case 'm', 'd', 'H', 'I', 'M', 'S':
			isWide := all(func(part string) bool { return utf8.RuneCountInString(part) == 2 })
			isPadded := !all(func(part string) bool { return !hasLeadingZero(part) })
			isISO = isISO && isWide
			if isWide && (isPadded || isISO && it.verb != 'I') {
				it.flag = 0
			}
		case 'a', 'b':
			if all(func(part string) bool { return meanings(part, "", longMonth|longWeekday) != 0 }) {
				it.verb = byte(unicode.ToUpper(rune(it.verb)))
			}
		case 'o':
			if all(func(part string) bool { return part == "" }) {
				continue
			}
		case 'Z':
			for _, numeric := range []item{{verb: 'z'}, {verb: 'z', flag: ':'}} {
				if all(func(part string) bool { return numeric.match(part, 0) == len(part) }) {
					it = numeric
				}
			}
		}
		result = append(result, it)
	}
	return result
}

// coarsened returns a layout for the fields of l that are no finer than unit, such as the date of "today at 21:00",
// and the evidence about those fields. It is false unless the other fields are the same in all samples.
func coarsened(l layout, unit time.Duration, e Evidence) (layout, Evidence, bool) {
	first := l.split(e.Live[0].Text)
	var coarse layout
	for i, it := range l {
		isSteadyZone := it.is("zZ*") && !e.liveVaried()
		switch {
		case it.is("[]") || first[i] == "" && it.verb != 'o':
		case it.verb != 0 && (isSteadyZone || 0 < it.unit() && it.unit() < unit):
			coarse = append(coarse, item{text: first[i]})
		default:
			coarse = append(coarse, it)
		}
	}
	isUnlike := func(s Sample) bool { return coarse.split(s.Text) == nil }
	if coarse.unit() != unit || l.unit() == unit || isUnlike(e.Recorded) || slices.ContainsFunc(e.Live, isUnlike) {
		return nil, e, false
	}
	inner, e := withoutOuterLiterals(coarse, e)
	return inner, e, true
}

// withoutOuterLiterals trims a layout and its samples, unless the rest could not be found by itself, like the date of
// 20261225000000.
func withoutOuterLiterals(l layout, e Evidence) (layout, Evidence) {
	start := slices.IndexFunc(l, func(it item) bool { return it.verb != 0 })
	end := len(l)
	for l[end-1].verb == 0 {
		end--
	}
	inner := Rule{kind: kindTime, layouts: []layout{l[start:end]}}
	samples := append([]Sample{e.Recorded}, e.Live...)
	for i, s := range samples {
		parts := l.split(s.Text)
		at := len(strings.Join(parts[:start], ""))
		text := strings.TrimSuffix(strings.Join(parts[start:end], ""), ".")
		if !slices.Contains(inner.Find(s.Text), Span{at, at + len(text)}) || l[start:end].split(text) == nil {
			return l, e
		}
		samples[i].Text = text
	}
	e.Recorded = samples[0]
	e.Live = samples[1:]
	return l[start:end], e
}

// unit returns the unit of the finest field.
func (l layout) unit() time.Duration {
	var finest time.Duration
	for _, it := range l {
		if unit := it.unit(); unit > 0 && (finest == 0 || unit < finest) {
			finest = unit
		}
	}
	return finest
}

// mergeLayouts returns a layout that accepts what both do, if they differ only in padding or a fraction's width.
func mergeLayouts(a, b layout) (layout, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	var merged layout
	for _, it := range a {
		isBracket := it.is("[]") && (len(b) == 0 || b[0].verb != it.verb)
		switch {
		case isBracket:
			merged = append(merged, it)
			continue
		case len(b) == 0 || it.text != b[0].text || unicode.ToLower(rune(it.verb)) != unicode.ToLower(rune(b[0].verb)):
			return nil, false
		case it == b[0], it.is("aAbB"):
		case it.verb == 'f':
			it.flag = 0
		case it.is("mdHIMS") && it.verb == b[0].verb:
			it.flag = '-'
		default:
			return nil, false
		}
		merged = append(merged, it)
		b = b[1:]
	}
	return merged, len(b) == 0
}
