package compare

import (
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/term"
)

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// lineDiff shows each changed line, with one line of context on either side.
func lineDiff(old, fresh []string) []string {
	pairs, isRough := Align(old, fresh)
	// Lines that only look the same must stand together, for their difference to be spelled out.
	pairs, _ = Refine(pairs,
		func(i int) string { return term.Appearance(old[i]) },
		func(i int) string { return term.Appearance(fresh[i]) })

	out := diffPrinter{old: old, fresh: fresh}
	for _, pair := range PairByPosition(pairs) {
		out.addPair(pair)
	}
	if out.leftOut > 0 {
		out.lines = append(out.lines, andMore(out.leftOut, "more changed line"))
	}
	if isRough {
		return append(out.lines, "  "+RoughAlignment)
	}
	return out.lines
}

func andMore(count int, noun string) string {
	return fmt.Sprintf("  … and %s; --json has them all", term.Count(count, noun))
}

// A diffPrinter collects the lines of a diff, up to a limit, and says where it skips ahead.
type diffPrinter struct {
	old, fresh []string
	lines      []string
	at         int  // the index of the old line that comes next
	shownUpTo  int  // the index of the first old line that has not been shown or skipped
	inChange   bool // whether the last pair differed
	leftOut    int
}

func (p *diffPrinter) addPair(pair Pair) {
	isChange := !pair.IsMatch() || p.old[pair.A] != p.fresh[pair.B]
	switch {
	case isChange && len(p.lines) >= maxDiffLines:
		p.leftOut++
	case isChange:
		p.addContext(p.at - 1)
		p.addChange(pair)
	case p.inChange && p.leftOut == 0:
		p.addContext(p.at)
	}
	p.inChange = isChange
	if pair.A != None {
		p.at++
	}
}

func (p *diffPrinter) addContext(index int) {
	if index >= p.shownUpTo && p.old[index] != "" {
		p.add(index, index+1, "  "+term.Clip(p.old[index], maxValueWidth))
	}
}

func (p *diffPrinter) addChange(pair Pair) {
	switch {
	case pair.A == None:
		p.add(p.at, p.at, wholeLine("+ ", p.fresh[pair.B]))
	case pair.B == None:
		p.add(p.at, p.at+1, wholeLine("- ", p.old[pair.A]))
	default:
		p.add(p.at, p.at+1, spanDiff(p.old[pair.A], p.fresh[pair.B], unquoted)...)
	}
}

// add shows lines for the old text's lines from start up to end.
func (p *diffPrinter) add(start, end int, lines ...string) {
	if start != p.shownUpTo {
		p.lines = append(p.lines, fmt.Sprintf("  @ line %d", start+1))
	}
	p.lines = append(p.lines, lines...)
	p.shownUpTo = end
}
