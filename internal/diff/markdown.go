package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/term"
)

const (
	// maxComment leaves a job some room for its own words in the 65,536 characters of a comment on GitHub.
	maxComment = 60_000
	// maxBlock keeps one long difference from pushing out the others.
	maxBlock = maxComment / 4
)

// Markdown returns the report as a comment for a pull request.
func (r *Report) Markdown() string {
	runs := fmt.Sprintf("- a: %s\n- b: %s\n", term.InlineCode(r.A.summary()), term.InlineCode(r.B.summary()))
	return comment(r.shortVerdict(), append([]string{runs}, r.sections()...))
}

func (r *Report) shortVerdict() string {
	if r.Identical {
		return identicalBut(len(r.LetThrough) > 0)
	}
	return term.Count(r.Count, "difference")
}

func identicalBut(hasLetThrough bool) string {
	if hasLetThrough {
		return "identical, apart from what was let through"
	}
	return "identical"
}

// sections returns the pieces of the report's Markdown, after any of which it may be cut. Each starts a paragraph.
func (r *Report) sections() []string {
	var sections []string
	for _, d := range r.Differences {
		sections = append(sections, d.markdown())
	}
	if r.Count > len(r.Differences) {
		sections = append(sections, fmt.Sprintf("\nThis is the first of %d differences; `--all` lists them.\n", r.Count))
	}
	for _, hint := range r.Hints {
		sections = append(sections, "\nHint: "+hint+"\n")
	}
	for _, note := range r.ruleNotes(term.InlineCode) {
		line := fmt.Sprintf("\n**%s:** %s", note.heading, note.text)
		if note.example != "" {
			line += ": " + note.example
		}
		sections = append(sections, line+"\n")
	}
	return append(sections, unusedSections(r.UnusedRules)...)
}

func unusedSections(rules []compare.NamedRule) []string {
	var sections []string
	for _, rule := range rules {
		sections = append(sections, "\n**warning:** "+rule.Unused(term.InlineCode)+"\n")
	}
	return sections
}

func (d *Difference) markdown() string {
	t := d.title()
	heading := fmt.Sprintf("\n**%s, %s: %s**", t.place, term.InlineCode(t.label), t.kind)
	call := strings.TrimSpace(t.label + " " + t.gist)
	switch {
	case d.Kind == OnlyInA:
		return heading + "\n\n" + term.CodeBlock("diff", "- "+term.Safe(call))
	case d.Kind == OnlyInB:
		return heading + "\n\n" + term.CodeBlock("diff", "+ "+term.Safe(call))
	case t.gist != "":
		heading += " " + term.InlineCode(t.gist)
	}
	return heading + "\n\n" + compare.DiffBlock(d.Details, maxBlock)
}

// comment puts a heading over as many sections as fit in a comment, and says so if those are not all.
func comment(verdict string, sections []string) string {
	const cut = "\n**The rest did not fit into a comment.** Run `mcptape diff` without `--markdown` to see everything.\n"
	heading := "### mcptape diff: " + verdict + "\n\n"
	room := maxComment - len(heading) - len(cut)
	end := slices.IndexFunc(sections, func(section string) bool {
		room -= len(section)
		return room < 0
	})
	if end < 0 {
		return heading + strings.Join(sections, "")
	}
	return heading + strings.Join(sections[:end], "") + cut
}
