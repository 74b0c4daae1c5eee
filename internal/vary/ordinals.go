package vary

import (
	"fmt"
	"strconv"
	"strings"
)

// ordinals are the numbers of a rule's "nth", such as "1,4-9" or, for every second one, "1-9/2". Nil is all of them.
type ordinals []series

type series struct{ first, last, step int }

func parseOrdinals(text string) (ordinals, error) {
	if text == "" {
		return nil, nil
	}
	var all ordinals
	for part := range strings.SplitSeq(text, ",") {
		bounds, step, hasStep := strings.Cut(part, "/")
		first, last, hasLast := strings.Cut(bounds, "-")
		if !hasLast {
			last = first
		}
		if !hasStep {
			step = "1"
		}
		s := series{numberOrZero(first), numberOrZero(last), numberOrZero(step)}
		if s.first < 1 || s.last < s.first || s.step < 1 {
			return nil, fmt.Errorf("nth: %q is not a list of numbers from 1, like 1,4-9", text)
		}
		all = append(all, s)
	}
	return all, nil
}

func numberOrZero(text string) int {
	number, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	return number
}

// each calls visit with those of the ordinals that are at most limit.
func (o ordinals) each(limit int, visit func(int)) {
	if o == nil {
		o = ordinals{{1, limit, 1}}
	}
	for _, s := range o {
		for n := s.first; n <= min(s.last, limit); n += min(s.step, limit) {
			visit(n)
		}
	}
}

// formatOrdinals spells ascending numbers as parseOrdinals reads them.
func formatOrdinals(numbers []int) string {
	var parts []string
	for len(numbers) > 0 {
		length := 1
		for length < len(numbers) && numbers[length]-numbers[length-1] == numbers[1]-numbers[0] {
			length++
		}
		switch {
		case length >= 2 && numbers[1]-numbers[0] == 1:
			parts = append(parts, fmt.Sprintf("%d-%d", numbers[0], numbers[length-1]))
		case length >= 4:
			parts = append(parts, fmt.Sprintf("%d-%d/%d", numbers[0], numbers[length-1], numbers[1]-numbers[0]))
		default:
			length = 1
			parts = append(parts, strconv.Itoa(numbers[0]))
		}
		numbers = numbers[length:]
	}
	return strings.Join(parts, ",")
}
