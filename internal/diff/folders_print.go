package diff

import (
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/internal/term"
)

func (r *FolderReport) verdict() string {
	differing := 0
	for _, t := range r.Tapes {
		if t.Kind != Identical {
			differing++
		}
	}
	if differing == 0 {
		return "identical"
	}
	return fmt.Sprintf("differences in %d of %s", differing, term.Count(len(r.Tapes), "tape"))
}

// hasDetails reports whether there is more to say of a tape than its kind.
func (t *Tape) hasDetails() bool {
	return t.Report != nil && (t.Kind == Different || len(t.Report.LetThrough)+len(t.Report.OneSidedRules) > 0)
}

// Print writes the report for a person: the details of each tape that has any, and then a line for every tape.
func (r *FolderReport) Print(out term.Screen) {
	for _, t := range r.Tapes {
		if t.hasDetails() {
			out.Line("%s", out.Paint(term.Bold, "== "+term.Safe(t.Path)))
			t.Report.printFindings(out)
			if t.Kind == Different {
				t.Report.printVerdict(out)
			}
			out.Line("")
		}
	}
	for _, t := range r.Tapes {
		color := term.Red
		if t.Kind == Identical {
			color = term.Green
		}
		out.Line("%s: %s", term.Safe(t.Path), out.Paint(color, t.verdict()))
	}
	printVerdict(out, r.Identical, r.verdict())
}

func (t *Tape) verdict() string {
	if t.Report == nil {
		return t.Kind.inWords()
	}
	return t.Report.shortVerdict()
}

// Markdown returns the report as a comment for a pull request. What matters most is first, since the end may be cut.
func (r *FolderReport) Markdown() string { return term.Comment("diff", r.sections) }

func (r *FolderReport) sections(blockSize int) []string {
	list := []string{fmt.Sprintf("a is %s, and b is %s.\n", term.InlineCode(r.A), term.InlineCode(r.B))}
	details := map[Kind][]string{}
	hasLetThrough := false
	for _, t := range r.Tapes {
		if t.Kind != Identical {
			list = append(list, fmt.Sprintf("- %s: %s\n", term.InlineCode(t.Path), t.verdict()))
		}
		if t.Report == nil {
			continue
		}
		hasLetThrough = hasLetThrough || len(t.Report.LetThrough) > 0
		if sections := t.Report.sections(blockSize); len(sections) > 0 {
			sections[0] = "\n#### " + term.InlineCode(t.Path) + "\n" + sections[0]
			details[t.Kind] = append(details[t.Kind], sections...)
		}
	}
	verdict := r.verdict()
	if r.Identical {
		verdict = identicalBut(hasLetThrough)
	}
	list = slices.Insert(list, 0, heading(verdict))
	return slices.Concat(list, unusedSections(r.UnusedRules), details[Different], details[Identical])
}
