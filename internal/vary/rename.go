package vary

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

const (
	// shortestUnique is the length from which two equal ids are the same id. User 1 and project 1 are not.
	shortestUnique = 4
	// longestID bounds what counts as an id. A longer run of letters is data, such as an image.
	longestID = 1000
)

// A renaming keeps the ids of one call in step with those of the session so far.
type renaming struct {
	minted subst.Table
	label  string
	// sent has the live id for each recorded one in the call's request.
	sent map[string]string
}

func newRenaming(minted subst.Table, recorded *tape.Call) *renaming {
	r := &renaming{minted: minted, label: recorded.Label, sent: map[string]string{}}
	if recorded.From == tape.Client {
		for _, match := range minted.Matches(recorded.Params) {
			r.sent[match.Old] = match.New
		}
	}
	return r
}

// mint notes the live value that a later request must send in place of a recorded one.
func (r *renaming) mint(recorded, live, key string) {
	// In a recorded request, a live value that looks like a placeholder would be filled in.
	if !subst.HasPlaceholder([]byte(live)) {
		r.minted.AddMinted(recorded, live, key, r.label)
	}
}

// mintWhole carries a value such as a cursor in base64, in which the ids themselves cannot be found.
func (r *renaming) mintWhole(recorded, live *node) {
	isOneWord := !strings.ContainsAny(recorded.text, " \n") && len(recorded.text) <= longestID
	hasID := recorded.decoded != nil
	for _, h := range recorded.marks.holes {
		_, isID := h.rule.shape.(idShape)
		hasID = hasID || isID
	}
	if isOneWord && hasID {
		r.mint(recorded.text, live.text, recorded.key)
	}
}

// mintAround carries a name such as T-17 whole, since its number alone is too short to be found in a request.
func (r *renaming) mintAround(recorded string, was span, live string, now span, key string) {
	value, prefix := recorded[was.Start:was.End], prefixOf(recorded, was)
	if isDigits(value) && !subst.IsDistinct(value) && prefix != "" && prefix == prefixOf(live, now) {
		r.mint(prefix+value, prefix+live[now.Start:now.End], key)
	}
}

// prefixOf returns the start of the name that a span is the end of, such as the "T-" of T-17.
func prefixOf(text string, s span) string {
	const longest = 32
	before := text[max(0, s.Start-longest):s.Start]
	isInName := func(r rune) bool { return isAlphanumeric(r) || r == '-' || r == '_' }
	return before[len(strings.TrimRightFunc(before, isInName)):]
}

// rename notes that a live id takes the place of a recorded one, or returns why it cannot.
func (r *renaming) rename(s idShape, recorded, live, key string) (why string) {
	if sent, ok := r.sent[recorded]; ok && sent != live {
		return fmt.Sprintf("is not the %s that was sent, as it was on the tape", sent)
	}
	if isZeroID(live) && !isZeroID(recorded) {
		return "is all zeros, and so no fresh id"
	}
	mayBeCounter := s.text == "number" && !subst.IsDistinct(recorded)
	if min(len(recorded), len(live)) >= shortestUnique && !mayBeCounter {
		if known, ok := r.minted.Lookup(recorded); ok && known != live {
			return fmt.Sprintf("is not %s, although the tape has one id in both places", known)
		}
		if known, ok := r.minted.Inverse().Lookup(live); ok && known != recorded {
			return fmt.Sprintf("already stands for the tape's %s, and so cannot stand for %s", known, recorded)
		}
	}
	r.mintID(s, recorded, live, key)
	return ""
}

// isZeroID reports whether an id is the value of one that was never set. A short one may be zero by chance.
func isZeroID(id string) bool {
	const shortest = 8
	return strings.Count(id, "0") >= shortest && strings.Trim(id, "0-:x") == ""
}

// mintID is mint, but it also carries what is too short to be taken for itself, and the short forms of a hash.
func (r *renaming) mintID(s shape, recorded, live, key string) {
	if isPort(s) || isShortToken(recorded) {
		r.minted.AddWord(recorded, live)
		return
	}
	r.mint(recorded, live, key)
	for _, short := range shortFormsOf(recorded) {
		if len(live) == len(recorded) {
			r.mint(short, live[:len(short)], key)
		}
	}
}

// isShortToken reports whether a short id, such as the jg892 of a pod's name, is unlike any count.
func isShortToken(id string) bool {
	isWord := lengthOfRun(id, isAlphanumeric) == len(id)
	return isWord && len(id) >= shortestUnique && !subst.IsDistinct(id) && !isDigits(id)
}

// shortFormsOf returns the first 7 to 12 digits of a hash, by which people name a commit or a container.
func shortFormsOf(id string) (forms []string) {
	const sha1Length, sha256Length = 40, 64
	if (len(id) != sha1Length && len(id) != sha256Length) || strings.Trim(id, digits+"abcdef") != "" {
		return nil
	}
	for length := 7; length <= 12; length++ {
		forms = append(forms, id[:length])
	}
	return forms
}

func isPort(s shape) bool { return s.String() == "id port" }

// nameOf returns what a value in a text is called: the word before it, or else its key.
func nameOf(n *node, value span) string { return cmp.Or(wordBefore(n.text[:value.Start]), n.key) }

// isWholeID reports whether a recorded value is an id and nothing else.
func (n *node) isWholeID() bool {
	if len(n.marks.holes) != 1 {
		return false
	}
	_, isID := n.marks.holes[0].rule.shape.(idShape)
	return isID && n.marks.holes[0].span == span{End: len(n.text)}
}

// mintReshaped carries an id whose shape has changed, so that the calls that use it do not fail as well.
func (r *renaming) mintReshaped(recorded, live *node) {
	_, isKnown := r.minted.Lookup(recorded.text)
	_, isTaken := r.minted.Inverse().Lookup(live.text)
	if !isKnown && !isTaken && strings.ContainsFunc(live.text, isDigit) && !strings.Contains(live.text, " ") {
		r.mint(recorded.text, live.text, recorded.key)
	}
}
