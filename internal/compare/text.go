package compare

import (
	"slices"

	"github.com/mcptape/mcptape/internal/subst"
)

// textStandsFor reports whether recorded is what a recorder would have kept of text.
func (d *differ) textStandsFor(recorded, text string) bool {
	literals, labels := subst.SplitAtPlaceholders(recorded)
	if len(labels) == 0 {
		return subst.IsCutFrom(recorded, text)
	}
	if subst.LooksCut(recorded) {
		return subst.Matches(recorded, text)
	}
	// Where the other side's secrets can be found too, the text around them is
	// known exactly, and a placeholder need not be trusted to stop at its own span.
	hidden := text
	if d.Hide != nil && !subst.IsPlaceholder(recorded) {
		hidden = d.Hide(text)
	}
	if otherLiterals, otherLabels := subst.SplitAtPlaceholders(hidden); slices.EqualFunc(labels, otherLabels, sameLabel) {
		return slices.Equal(literals, otherLiterals)
	}
	return subst.Matches(recorded, text)
}

func sameLabel(a, b string) bool { return subst.BaseLabel(a) == subst.BaseLabel(b) }
