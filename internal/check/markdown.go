package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/term"
)

// Markdown returns the report for a pull request: the totals, each group of equal failures, and then what else changed.
func (r *Report) Markdown() string { return term.Comment("check", r.sections) }

func (r *Report) sections(blockSize int) []string {
	mark := marks[Passed].Text
	if r.Failed > 0 {
		mark = marks[Failed].Text
	}
	var failures, changes []string
	for _, g := range r.groups.all {
		if g.first().Outcome == Failed {
			failures = append(failures, g.markdown(blockSize))
		} else {
			changes = append(changes, g.markdown(blockSize))
		}
	}
	var notes []string
	for _, s := range r.Sessions {
		if text := s.markdownNotes(); text != "" {
			notes = append(notes, text)
		}
	}
	for _, rule := range r.UnusedRules {
		notes = append(notes, "Warning: "+rule.Unused(shortCode))
	}
	if len(r.UncalledTools) > 0 {
		notes = append(notes, "Tools that no tape calls: "+shortCode(strings.Join(r.UncalledTools, ", ")))
	}
	sections := []string{fmt.Sprintf("### %s mcptape check: %s\n", mark, r.totals())}
	for _, text := range slices.Concat(failures, notes, changes) {
		sections = append(sections, "\n"+text+"\n")
	}
	return sections
}

var markdownVerbs = map[Outcome]string{Passed: "passed", Failed: "failed", Skipped: "was skipped", Updated: "was updated"}

func (g *group) markdown(blockSize int) string {
	v := g.first()
	title := fmt.Sprintf("**%s %s in %s**", shortCode(v.name()), markdownVerbs[v.Outcome], g.places[0].describe(shortCode))
	paragraphs := []string{title}
	if v.Arguments != nil {
		paragraphs = append(paragraphs, "Arguments: "+shortCode(string(v.Arguments)))
	}
	if v.Reason != "" {
		paragraphs = append(paragraphs, shortCode(v.Reason))
	}
	if len(v.Details) > 0 {
		paragraphs = append(paragraphs, strings.TrimSuffix(compare.DiffBlock(v.Details, blockSize), "\n"))
	}
	for _, hint := range v.Hints {
		paragraphs = append(paragraphs, "Hint: "+shortCode(hint))
	}
	if others := listPlaces(g.places[1:], place.markdown); len(others) > 0 {
		paragraphs = append(paragraphs, "The same in:\n- "+strings.Join(others, "\n- "))
	}
	return strings.Join(paragraphs, "\n\n")
}

// markdown names a place where a failure recurs, with what is special to it.
func (p place) markdown() string {
	const argumentsWidth = 100
	text := p.describe(shortCode)
	if arguments := string(p.verdict.Arguments); arguments != "" {
		text += ", with " + term.InlineCode(term.Shorten(arguments, argumentsWidth))
	}
	for _, hint := range p.verdict.ownHints() {
		text += "; hint: " + shortCode(hint)
	}
	return text
}

func (s *Session) markdownNotes() string {
	var notes strings.Builder
	out := term.Screen{Writer: &notes}
	notRun := slices.DeleteFunc(slices.Clone(s.Calls), func(v *Verdict) bool { return v.result.Problem != drive.NotSent })
	if len(notRun) > 0 {
		out.Line("%s, from call %d on: %s", term.Count(len(notRun), "call"), notRun[0].Call, notRun[0].Reason)
	}
	s.printNotes(out)
	if notes.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("In %s:\n\n%s", shortCode(s.Tape), strings.TrimSuffix(term.CodeBlock("text", notes.String()), "\n"))
}

// shortCode quotes text from a tape or a server, which must not act as Markdown or mention anyone.
func shortCode(text string) string { return term.InlineCode(term.Shorten(text, maxArgumentsSize)) }
