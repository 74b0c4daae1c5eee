package vary

import (
	"math"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/tape"
)

// An orderPool decides, for one order that was seen to vary, which other lists at the same path share it.
type orderPool struct {
	*learner
	order order
	// seen and unmoved count the runs of the shuffled lists, by their size, and those that had the tape's order.
	seen, unmoved map[int]int
	// firstWords are those of the lines in which items were shuffled.
	firstWords map[string]bool
	// wanted has the answer for each line of the latest text.
	text   *node
	wanted []string
}

func (l *learner) shufflesOf(call *tape.Call, n *node) []shuffle {
	if l.withState[call] {
		return nil // a window that slides over a log looks like a shuffle
	}
	return n.opened().evidence.shuffles
}

func (l *learner) orderRules(p pool) []tape.Rule {
	var pools []*orderPool
	byOrder := map[order]*orderPool{}
	p.eachNode(func(call *tape.Call, n *node) {
		for _, s := range l.shufflesOf(call, n) {
			if byOrder[s.order] == nil {
				byOrder[s.order] = &orderPool{
					learner: l, order: s.order, seen: map[int]int{}, unmoved: map[int]int{}, firstWords: map[string]bool{},
				}
				pools = append(pools, byOrder[s.order])
			}
			byOrder[s.order].add(n, s)
		}
	})
	var rules []tape.Rule
	for _, o := range pools {
		rules = append(rules, p.scope(nil, &o.order, l.Dir, o.wantedAt)...)
	}
	return rules
}

func (p *orderPool) add(n *node, s shuffle) {
	if s.size > 0 && s.size <= longestShortList {
		p.seen[s.size] += n.evidence.runs
		p.unmoved[s.size] += s.unmoved
	}
	lines, _ := splitLines(n.text)
	for i := range s.lines {
		p.firstWords[firstWord(lines[i])] = true
	}
}

// steadyUnlessChance returns mustHold if a shuffled list of some size would hardly have kept its order in so many runs.
func (p *orderPool) steadyUnlessChance(size, runs int) string {
	const hardly = 1e-4
	// The order that is slowest to show is that of a small map in Go, which starts at one of 8 places.
	chance := max(1, float64(9-size)) / 8
	for smaller := 2; smaller <= min(size, longestShortList); smaller++ {
		if p.seen[smaller] > 0 {
			observed := float64(p.unmoved[smaller]+1) / float64(p.seen[smaller]+2)
			chance = min(chance, max(observed, 1/float64(smaller)))
		}
	}
	if size < 2 || math.Pow(chance, float64(runs)) > hardly {
		return mayVary
	}
	return mustHold
}

func (p *orderPool) wantedAt(call *tape.Call, s spot) string {
	shuffles := p.shufflesOf(call, s.node)
	var own *shuffle
	if i := slices.IndexFunc(shuffles, func(other shuffle) bool { return other.order == p.order }); i >= 0 {
		own = &shuffles[i]
	}
	isOtherBlocks := func(other shuffle) bool { return !other.order.isByLine() }
	switch {
	case p.order.isByLine():
		if p.text != s.node {
			p.text = s.node
			p.wanted = p.wantedInLines(s.node, own)
		}
		return p.wanted[s.line]
	case own != nil:
		return p.order.String()
	case slices.ContainsFunc(shuffles, isOtherBlocks):
		return mustHold
	case p.order.level == ofList:
		distinct := map[string]bool{}
		for _, child := range s.node.children {
			distinct[string(child.raw)] = true
		}
		return p.steadyUnlessChance(len(distinct), s.node.evidence.runs)
	}
	lines, _ := splitLines(s.node.text)
	return p.steadyUnlessChance(len(p.order.blockStarts(lines)), s.node.evidence.runs)
}

func (p *orderPool) wantedInLines(n *node, own *shuffle) []string {
	lines, _ := splitLines(n.text)
	wanted := slices.Repeat([]string{mayVary}, len(lines))
	hasMoved := func(i int) bool { return own != nil && own.lines[i] }
	for _, paragraph := range runsOf(len(lines), func(i int) bool { return !isBlank(lines[i]) }) {
		moved := runsOf(paragraph.End-paragraph.Start, func(i int) bool { return hasMoved(paragraph.Start + i) })
		for i := paragraph.Start; i < paragraph.End; i++ {
			at := i - paragraph.Start
			switch {
			case hasMoved(i):
				wanted[i] = p.order.String()
			case p.order.level != ofLines:
				wanted[i] = p.wantedInLine(lines[i], len(lines) == 1, n.evidence.runs)
			case len(moved) > 0 && moved[0].Start < at && at < moved[len(moved)-1].End:
				wanted[i] = mustHold // it stands between two lists
			case len(moved) == 0 || (i > paragraph.Start && i < paragraph.End-1):
				wanted[i] = p.steadyUnlessChance(paragraph.End-paragraph.Start, n.evidence.runs)
			}
		}
	}
	return wanted
}

// wantedInLine judges a line whose items did not move. Only one that starts like a shuffled line may be the same list.
func (p *orderPool) wantedInLine(line string, isAlone bool, runs int) string {
	isBracket := func(text string) bool { return strings.ContainsAny(text, "()[]{}") }
	size := len(p.order.splitLine(slices.DeleteFunc(p.order.unitsOf(line), isBracket)))
	if size >= 2 && !isAlone && !p.firstWords[firstWord(line)] {
		return mustHold
	}
	return p.steadyUnlessChance(size, runs)
}
