package vary

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/subst"
)

// A level is what may change places.
type level string

const (
	ofList       level = "order"
	ofParagraphs level = "order of paragraphs"
	ofIndented   level = "order of indented blocks"
	ofHeaded     level = "order of blocks under headings"
	ofMarked     level = "order of blocks that start with"
	ofSeparated  level = "order of blocks between"
	ofSized      level = "order of blocks of"
	ofLines      level = "order of lines"
	ofSentences  level = "order of sentences"
	ofItems      level = "order of items"
	ofJoined     level = "order of items between"
	ofWords      level = "order of words"
)

var (
	plainLevels      = []level{ofList, ofParagraphs, ofIndented, ofHeaded, ofLines, ofSentences, ofItems, ofWords}
	levelsWithMarker = []level{ofMarked, ofSeparated, ofJoined}
)

// An order is a rule that lets the parts of a list or a text change places.
type order struct {
	level level
	// marker is the first word of each block, or what stands between two parts.
	marker string
	// size is the number of lines in a block, for ofSized.
	size int
	// renumbered means that the numbers 1, 2, 3 before the lines or blocks stay where they are.
	renumbered bool
}

const (
	renumberedSuffix = ", renumbered"
	sizedFormat      = string(ofSized) + " %d lines"
)

func (o order) String() string {
	text := string(o.level)
	if o.marker != "" {
		text += " " + o.marker
	}
	if o.level == ofSized {
		text = fmt.Sprintf(sizedFormat, o.size)
	}
	if o.renumbered {
		text += renumberedSuffix
	}
	return text
}

func parseOrder(text string) (*order, error) {
	name, renumbered := strings.CutSuffix(text, renumberedSuffix)
	if slices.Contains(plainLevels, level(name)) {
		return &order{level: level(name), renumbered: renumbered}, nil
	}
	for _, withMarker := range levelsWithMarker {
		if marker, ok := strings.CutPrefix(name, string(withMarker)+" "); ok && marker != "" {
			return &order{level: withMarker, marker: marker, renumbered: renumbered}, nil
		}
	}
	sized := &order{level: ofSized, renumbered: renumbered}
	if _, err := fmt.Sscanf(name, sizedFormat, &sized.size); err == nil && sized.size > 0 && sized.String() == text {
		return sized, nil
	}
	return nil, fmt.Errorf("vary: %q is none of %q, nor one of %q with a word after it, nor like %q",
		name, plainLevels, levelsWithMarker, order{level: ofSized, size: 3})
}

// isInLine reports whether the parts that change places are those of one line.
func (o order) isInLine() bool {
	return slices.Contains([]level{ofSentences, ofItems, ofJoined, ofWords}, o.level)
}

// isByLine reports whether Nth counts lines for this order, rather than whole lists or texts.
func (o order) isByLine() bool { return o.level == ofLines || o.isInLine() }

// An arrangement is all that may move in one recorded text.
type arrangement struct {
	blocks     *order
	renumbered bool
	// movable has the indexes of the lines that may change places with their neighbours.
	movable map[int]bool
	// inLine has the order of a line's parts, by the line's index.
	inLine map[int]order
}

// allow adds an order, for the line with the given index if it is by line.
func (a *arrangement) allow(o order, line int) {
	if a.movable == nil {
		a.movable = map[int]bool{}
		a.inLine = map[int]order{}
	}
	a.renumbered = a.renumbered || o.renumbered
	switch {
	case o.level == ofLines:
		a.movable[line] = true
	case o.isInLine():
		a.inLine[line] = o
	default:
		a.blocks = &o
	}
}

// apply returns the live lines in the recorded order, as far as that is allowed.
func (a arrangement) apply(recorded, live []string, rename subst.Table) []string {
	if a.movable == nil || len(recorded) != len(live) {
		return live
	}
	isNumbered := false
	if a.renumbered {
		recorded, live, isNumbered = withoutNumbers(recorded, live)
	}
	moved := slices.Clone(live)
	if a.blocks != nil {
		moved = rearrange(recorded, moved, blockSplitter(*a.blocks), rename)
	}
	for _, run := range a.movableRuns(recorded) {
		lines := moved[run.Start:run.End]
		copy(lines, pick(lines, pairTexts(recorded[run.Start:run.End], lines, rename).best()))
	}
	keepCommasInPlace(live, moved)
	for i, inLine := range a.inLine {
		moved[i] = rearrangeLine(recorded[i], moved[i], inLine, rename)
	}
	if isNumbered {
		putNumbersBack(moved)
	}
	return moved
}

func pairTexts(recorded, live []string, rename subst.Table) *pairing {
	return newPairing(membersOfTexts(recorded, subst.Table{}), membersOfTexts(live, rename))
}

// movableRuns returns the runs of movable lines. A blank line ends a run.
func (a arrangement) movableRuns(lines []string) []span {
	return runsOf(len(lines), func(i int) bool { return a.movable[i] && !isBlank(lines[i]) })
}

// runsOf returns the longest runs of indexes below length that belong.
func runsOf(length int, belongs func(int) bool) []span {
	var runs []span
	for i := range length {
		last := len(runs) - 1
		switch {
		case !belongs(i):
		case last >= 0 && runs[last].End == i:
			runs[last].End++
		default:
			runs = append(runs, span{Start: i, End: i + 1})
		}
	}
	return runs
}

// keepCommasInPlace mends a list with one item a line, such as printed JSON, whose last item has no comma.
func keepCommasInPlace(before, moved []string) {
	for i, line := range moved {
		hadComma := strings.HasSuffix(before[i], ",")
		switch {
		case hadComma && !strings.HasSuffix(line, ","):
			moved[i] += ","
		case !hadComma:
			moved[i] = strings.TrimSuffix(line, ",")
		}
	}
}

// numberMark takes the place of an item's number while the items move.
const numberMark = "\x00"

var itemNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[^\pL0-9]*(?:\pL+ #?)?([0-9]+)(?:[.):\]]|\s|$)`)
})

// withoutNumbers replaces the numbers of the items, if both texts count from 1 to the same number.
func withoutNumbers(recorded, live []string) (_, _ []string, ok bool) {
	strip := func(lines []string) (stripped []string, count int) {
		for _, line := range lines {
			match := itemNumber().FindStringSubmatchIndex(line)
			if match != nil && line[match[2]:match[3]] == strconv.Itoa(count+1) {
				line = line[:match[2]] + numberMark + line[match[3]:]
				count++
			}
			stripped = append(stripped, line)
		}
		return stripped, count
	}
	strippedRecorded, recordedCount := strip(recorded)
	strippedLive, liveCount := strip(live)
	hasMark := slices.ContainsFunc(live, func(line string) bool { return strings.Contains(line, numberMark) })
	if recordedCount < 2 || recordedCount != liveCount || hasMark {
		return recorded, live, false
	}
	return strippedRecorded, strippedLive, true
}

func putNumbersBack(lines []string) {
	count := 0
	for i, line := range lines {
		if strings.Contains(line, numberMark) {
			count++
			lines[i] = strings.Replace(line, numberMark, strconv.Itoa(count), 1)
		}
	}
}
