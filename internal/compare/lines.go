package compare

// A Hunk is a run of lines that differs between two texts.
type Hunk struct {
	// Start is the index, in the old text, of the first removed line, or of the line that the added ones go before.
	Start          int
	Removed, Added []string
}

// End returns the index of the old text's first line after the hunk.
func (h Hunk) End() int { return h.Start + len(h.Removed) }

// DiffLines returns the hunks that turn the lines of old into those of fresh.
func DiffLines(old, fresh []string) []Hunk {
	pairs, _ := Align(old, fresh)
	return hunksOf(pairs, old, fresh)
}

func hunksOf(pairs []Pair, old, fresh []string) []Hunk {
	var hunks []Hunk
	nextOld, inHunk := 0, false
	for _, pair := range pairs {
		if pair.IsMatch() {
			nextOld++
			inHunk = false
			continue
		}
		if !inHunk {
			hunks = append(hunks, Hunk{Start: nextOld})
			inHunk = true
		}
		hunk := &hunks[len(hunks)-1]
		if pair.A == None {
			hunk.Added = append(hunk.Added, fresh[pair.B])
		} else {
			hunk.Removed = append(hunk.Removed, old[pair.A])
			nextOld++
		}
	}
	return hunks
}
