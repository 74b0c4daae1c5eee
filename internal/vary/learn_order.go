package vary

import (
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A shuffle is an order that differed between the runs, in a whole value or in some of its lines.
type shuffle struct {
	order order
	lines map[int]bool
	// size is the number of members, and unmoved the number of runs that had them as the tape does.
	size, unmoved int
}

// longestShortList is the most members for which a few runs in one order prove nothing.
const longestShortList = 6

func (o *observer) noteShortList(size int) {
	isAnswer := o.call.From == tape.Client && !mcp.IsHandshake(o.call.Method) && !strings.HasSuffix(o.call.Method, "/list")
	o.isAmbiguous = o.isAmbiguous || (isAnswer && size >= 2 && size <= longestShortList)
}

func (o *observer) noteShortText(text string) {
	if strings.Contains(strings.TrimSpace(text), "\n") || strings.Contains(text, ",") {
		o.noteShortList(2) // which of its lines or words are a list is not known
	}
}

// noteListOrder notes a shuffle if the runs differ from each other. If they only differ from the tape, it is a real change.
func (o *observer) noteListOrder(recorded *node, orders [][]int) {
	if !slices.ContainsFunc(orders, func(other []int) bool { return !slices.Equal(other, orders[0]) }) {
		return
	}
	found := shuffle{order: order{level: ofList}, size: len(recorded.children)}
	for _, partners := range orders {
		if slices.IsSorted(partners) {
			found.unmoved++
		}
	}
	recorded.evidence.shuffles = append(recorded.evidence.shuffles, found)
}

// textRuns are the lines of a recorded text, and of the same text in some runs.
type textRuns struct {
	recorded []string
	samples  [][]string
	renames  []subst.Table
}

// ordersInLines are tried in turn. Words come last, since that order lets the most move.
var ordersInLines = []order{
	{level: ofItems},
	{level: ofSentences},
	{level: ofJoined, marker: ","},
	{level: ofJoined, marker: "&"},
	{level: ofJoined, marker: "+"},
	{level: ofJoined, marker: "/"},
	{level: ofWords},
}

// findTextOrder returns the samples in the recorded order, and notes the smallest changes of order that explain them.
func (o *observer) findTextOrder(recorded *node, lines []string, runs []int, samples [][]string) [][]string {
	t := textRuns{recorded: lines, samples: samples}
	for _, run := range runs {
		t.renames = append(t.renames, o.minted[run].Inverse())
	}
	var found []shuffle
	if moved, _ := t.moved(); len(moved) > 0 {
		t, found = t.explainLines(slices.Min(keysOf(moved)))
	}
	for _, inLine := range ordersInLines {
		if shuffled := t.explainInLines(inLine); len(shuffled.lines) > 0 {
			found = append(found, shuffled)
		}
	}
	recorded.evidence.shuffles = found
	return t.samples
}

func keysOf(set map[int]bool) (keys []int) {
	for key := range set {
		keys = append(keys, key)
	}
	return keys
}

// moved returns the units that some run has in another place, and whether the runs differ from each other in that.
func (t textRuns) moved() (units map[int]bool, runsDiffer bool) {
	units = map[int]bool{}
	var orders []uint64
	for k, sample := range t.samples {
		var signature uint64
		hasSameCount := len(sample) > 1 && len(sample) == len(t.recorded)
		if hasSameCount && t.mayHaveMoved(k, strings.Join(t.recorded, " "), strings.Join(sample, " ")) {
			recordedKeys, liveKeys := unitKeys(t.recorded, sample, t.renames[k])
			var balance uint64
			for i, key := range liveKeys {
				if key != recordedKeys[i] {
					signature += mix(uint64(i), key)
				}
				if key != recordedKeys[i] || balance != 0 {
					units[i] = true
				}
				balance += key - recordedKeys[i]
			}
		}
		orders = append(orders, signature)
	}
	return units, !allEqual(orders)
}

func (t textRuns) mayHaveMoved(k int, recorded, live string) bool {
	return recorded != live && !keepsWordOrder(recorded, t.renames[k].Text(live))
}

func (t textRuns) arranged(a arrangement) textRuns {
	samples := make([][]string, len(t.samples))
	for k, sample := range t.samples {
		samples[k] = a.apply(t.recorded, sample, t.renames[k])
	}
	t.samples = samples
	return t
}

func (t textRuns) isInOrder() bool {
	moved, _ := t.moved()
	return len(moved) == 0
}

func (t textRuns) hasSameSamples(other textRuns) bool {
	return slices.EqualFunc(t.samples, other.samples, slices.Equal)
}

// explainLines tries whole blocks, then lines inside blocks, and only then lines alone.
func (t textRuns) explainLines(firstMoved int) (textRuns, []shuffle) {
	_, runsDiffer := t.moved()
	candidates := append(blockOrdersOf(t.recorded, firstMoved), order{})
	for _, withLines := range []bool{false, true} {
		for _, renumbered := range []bool{false, true} {
			for _, blocks := range candidates {
				if withLines && blocks.level == ofSized {
					continue // a few shuffled lines would often fit that by chance
				}
				blocks.renumbered = renumbered
				arranged, found := t.tryOrder(blocks, withLines)
				if found != nil && runsDiffer {
					return arranged, found
				}
				if found != nil {
					return arranged, nil
				}
			}
		}
	}
	return t, nil
}

// tryOrder returns the shuffles of blocks, if it has a level, and of lines, if they put each run in order.
func (t textRuns) tryOrder(blocks order, withLines bool) (textRuns, []shuffle) {
	var found []shuffle
	if blocks.level != "" {
		var a arrangement
		a.allow(blocks, 0)
		arranged := t.arranged(a)
		if arranged.hasSameSamples(t) {
			return t, nil
		}
		t = arranged
		found = append(found, shuffle{order: blocks})
	}
	if withLines {
		lines := shuffle{order: order{level: ofLines, renumbered: blocks.renumbered && blocks.level == ""}}
		lines.lines, _ = t.moved()
		var a arrangement
		for i := range lines.lines {
			if !blocks.keepsInPlace(t.recorded, i) {
				a.allow(lines.order, i)
			}
		}
		t = t.arranged(a)
		found = append(found, lines)
	}
	if found == nil || !t.isInOrder() {
		return t, nil
	}
	return t, found
}

// keepsInPlace reports whether a line heads or divides blocks, and so may not move among a block's lines.
func (o order) keepsInPlace(lines []string, i int) bool {
	switch o.level {
	case "", ofParagraphs:
		return false
	case ofSeparated:
		return o.isSeparator(lines[i])
	}
	return !isBlank(lines[i]) && o.startsBlock(lines, i)
}

// blockOrdersOf returns the ways in which some lines can be cut into blocks, near the first line that moved.
func blockOrdersOf(lines []string, firstMoved int) []order {
	const (
		lookBack     = 3
		longestBlock = 8
	)
	var orders []order
	for i := firstMoved; i >= max(0, firstMoved-lookBack); i-- {
		marked := order{level: ofMarked, marker: firstWord(lines[i])}
		if marked.marker != "" && !slices.Contains(orders, marked) {
			orders = append(orders, marked)
		}
	}
	orders = append(orders, order{level: ofHeaded})
	orders = slices.DeleteFunc(orders, func(o order) bool { return !o.makesLongBlocks(lines) })
	hasOtherIndent := func(line string) bool { return indentOf(line) != indentOf(lines[firstMoved]) && !isBlank(line) }
	if slices.ContainsFunc(lines, hasOtherIndent) {
		orders = slices.Insert(orders, 0, order{level: ofIndented})
	}
	if i := slices.IndexFunc(lines[firstMoved:], isDividingLine); i >= 0 {
		orders = append(orders, order{level: ofSeparated, marker: strings.TrimSpace(lines[firstMoved+i])})
	}
	orders = slices.Insert(orders, 0, order{level: ofParagraphs})
	// Fewer blocks let less move, so they are tried first: the diff of one file may have several paragraphs.
	slices.SortStableFunc(orders, func(a, b order) int { return len(a.blockStarts(lines)) - len(b.blockStarts(lines)) })
	for size := 2; size <= min(longestBlock, len(lines)/2); size++ {
		orders = append(orders, order{level: ofSized, size: size})
	}
	return orders
}

// blockStarts returns the runs of lines that start a block.
func (o order) blockStarts(lines []string) []span {
	return runsOf(len(lines), func(i int) bool { return !isBlank(lines[i]) && o.startsBlock(lines, i) })
}

// isDividingLine reports whether a line is one such as --- or * * *.
func isDividingLine(line string) bool {
	return !isBlank(line) && strings.Trim(line, "-=*_~#%─━═ \t") == ""
}

// makesLongBlocks reports whether an order finds several blocks, none of which is a single line.
func (o order) makesLongBlocks(lines []string) bool {
	starts := o.blockStarts(lines)
	return len(starts) >= 2 && !slices.ContainsFunc(starts, func(s span) bool { return s.End-s.Start > 1 })
}

// explainInLines puts in order the parts of each line in which that explains the runs.
func (t textRuns) explainInLines(o order) shuffle {
	found := shuffle{order: o, lines: map[int]bool{}}
	for i, line := range t.recorded {
		mayHaveMoved := func(k int) bool { return t.mayHaveMoved(k, line, t.samples[k][i]) }
		if !strings.Contains(line, o.marker) || !slices.ContainsFunc(identity(len(t.samples)), mayHaveMoved) {
			continue
		}
		units := textRuns{recorded: o.unitsOf(line), renames: t.renames}
		for _, sample := range t.samples {
			units.samples = append(units.samples, o.unitsOf(sample[i]))
		}
		moved, runsDiffer := units.moved()
		if len(moved) == 0 || !runsDiffer {
			continue
		}
		arranged := make([]string, len(t.samples))
		for k, sample := range t.samples {
			arranged[k] = rearrangeLine(line, sample[i], o, t.renames[k])
			units.samples[k] = o.unitsOf(arranged[k])
		}
		if units.isInOrder() {
			found.lines[i] = true
			for k := range t.samples {
				t.samples[k][i] = arranged[k]
			}
		}
	}
	return found
}
