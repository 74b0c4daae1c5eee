package cli

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate of which typed is most likely a misspelling, or "".
func Nearest(typed string, candidates []string) (nearest string) {
	// Up to two edits are allowed, and fewer in a short word.
	letters := len(strings.TrimLeft(typed, "-"))
	best := min(2, letters/2) + 1
	for _, candidate := range candidates {
		distance := levenshtein.ComputeDistance(strings.ToLower(typed), candidate)
		isAbbreviation := len(typed) >= 3 && strings.HasPrefix(candidate, typed)
		if isAbbreviation {
			distance = 1
		}
		if distance < best {
			nearest = candidate
			best = distance
		}
	}
	return nearest
}
