package compare

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/mcptape/mcptape/internal/subst"
)

// textStandsFor reports whether recorded is what a recorder would have kept of text.
func (d *differ) textStandsFor(recorded, text string) bool {
	literals, labels := subst.SplitAtPlaceholders(recorded)
	if len(labels) == 0 {
		return isCutFrom(recorded, text)
	}
	// Where the other side's secrets can be found too, the text around them is
	// known exactly, and a placeholder need not be trusted to stop at its own span.
	hidden := text
	if d.hide != nil && !subst.IsPlaceholder(recorded) {
		hidden = d.hide(text)
	}
	if otherLiterals, otherLabels := subst.SplitAtPlaceholders(hidden); slices.EqualFunc(labels, otherLabels, sameLabel) {
		return slices.Equal(literals, otherLiterals)
	}
	return subst.Matches(recorded, text)
}

func sameLabel(a, b string) bool { return subst.BaseLabel(a) == subst.BaseLabel(b) }

// isCutFrom knows mcp-blackbox's "start…[N more chars]", counted in UTF-16 units.
func isCutFrom(recorded, text string) bool {
	const opening, closing = "…[", " more chars]"
	rest, ok := strings.CutSuffix(recorded, closing)
	cut := strings.LastIndex(rest, opening)
	if !ok || cut < 0 {
		return false
	}
	missing, err := strconv.Atoi(rest[cut+len(opening):])
	tail, startsSo := strings.CutPrefix(text, rest[:cut])
	return err == nil && startsSo && len(utf16.Encode([]rune(tail))) == missing
}

// MayBeCut reports whether raw may hold a string that mcp-blackbox cut short.
func MayBeCut(raw []byte) bool { return bytes.Contains(raw, []byte(" more chars]")) }
