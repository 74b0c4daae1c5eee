package diff

import (
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/term"
)

// Markdown returns the report as a comment for a pull request.
func (r *Report) Markdown() string {
	runs := fmt.Sprintf("- a: %s\n- b: %s\n", term.InlineCode(r.A.summary()), term.InlineCode(r.B.summary()))
	return term.Comment("diff", func(blockSize int) []string {
		return append([]string{heading(r.shortVerdict()), runs}, r.sections(blockSize)...)
	})
}

func heading(verdict string) string { return "### mcptape diff: " + verdict + "\n\n" }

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
func (r *Report) sections(blockSize int) []string {
	var sections []string
	for _, d := range r.Differences {
		sections = append(sections, d.markdown(blockSize))
	}
	if r.Count > len(r.Differences) {
		sections = append(sections, fmt.Sprintf("\nThis is the first of %d differences; `--all` lists them.\n", r.Count))
	}
	for _, hint := range r.Hints {
		sections = append(sections, "\nHint: "+hint+"\n")
	}
	for _, note := range r.ruleNotes(term.InlineCode) {
		sections = append(sections, fmt.Sprintf("\n**%s:** %s\n", note.heading, note.inOneLine()))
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

func (d *Difference) markdown(blockSize int) string {
	t := d.title()
	title := fmt.Sprintf("\n**%s, %s: %s**", t.place, term.InlineCode(t.label), t.kind)
	call := strings.TrimSpace(t.label + " " + t.gist)
	switch {
	case d.Kind == OnlyInA:
		return title + "\n\n" + term.CodeBlock("diff", "- "+term.Safe(call))
	case d.Kind == OnlyInB:
		return title + "\n\n" + term.CodeBlock("diff", "+ "+term.Safe(call))
	case t.gist != "":
		title += " " + term.InlineCode(t.gist)
	}
	return title + "\n\n" + compare.DiffBlock(d.Details, blockSize)
}
