package compare

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

const (
	maxValueWidth = 160
	contextChars  = 40

	maxDiffLines = 24
	maxDetails   = 20
)

// A Detail is a Change as a report shows it, with its secrets hidden.
type Detail struct {
	Path string          `json:"path"`
	Old  json.RawMessage `json:"old,omitempty"`
	New  json.RawMessage `json:"new,omitempty"`
	// Contract and Note say what a change in tools/list means for a client.
	Contract Impact `json:"contract,omitempty"`
	Note     string `json:"note,omitempty"`
}

// Details prepares changes for a report. Hide redacts a text.
func Details(changes []Change, hide func(string) string) []Detail {
	details := make([]Detail, len(changes))
	for i, change := range changes {
		show := func(v any) []byte {
			if v == Absent {
				return nil
			}
			// Under its key, since that may be all that says it is a secret.
			key := change.Path.LastKey()
			return rawjson.Get([]byte(hide(string(rawjson.Encode(map[string]any{key: v})))), key)
		}
		details[i] = Detail{Old: show(change.Old), New: show(change.New), Path: change.Path.String()}
		details[i].Contract, details[i].Note = Judge(change)
		details[i].Note = hide(details[i].Note)
	}
	return details
}

// PrintDetails writes each path with its old and new value beneath.
func PrintDetails(out term.Screen, indent string, details []Detail) {
	colors := map[byte]term.Color{'-': term.Red, '+': term.Green, ' ': term.Dim}
	for _, detail := range details[:min(len(details), maxDetails)] {
		if detail.Contract != "" {
			impact := out.Paint(impactColors[detail.Contract], string(detail.Contract))
			out.Line("%s%s: %s", indent, impact, term.Safe(detail.Note))
		}
		out.Line("%s%s", indent, out.Paint(term.Cyan, term.Safe(detail.Path)))
		for _, line := range detail.Lines() {
			out.Line("%s  %s", indent, out.Paint(colors[line[0]], term.Safe(line)))
		}
	}
	if more := len(details) - maxDetails; more > 0 {
		out.Line("%s… and %d more; --json has them all", indent, more)
	}
}

var impactColors = map[Impact]term.Color{Breaking: term.Red, Additive: term.Green, Wording: term.Yellow}

// Lines returns the values as lines that start with "-", "+" or a space.
func (d Detail) Lines() []string {
	old, fresh := rawjson.String(d.Old), rawjson.String(d.New)
	switch {
	case d.Old == nil:
		return []string{"+ " + excerpt(string(d.New), 0)}
	case d.New == nil:
		return []string{"- " + excerpt(string(d.Old), 0)}
	case old != "" && fresh != "" && strings.Count(old+fresh, "\n") > 2:
		return lineDiff(strings.Split(old, "\n"), strings.Split(fresh, "\n"))
	}
	return changedLines(string(d.Old), string(d.New))
}

func changedLines(old, fresh string) []string {
	same := 0
	for same < min(len(old), len(fresh)) && old[same] == fresh[same] {
		same++
	}
	if max(len(old), len(fresh)) <= maxValueWidth || same <= contextChars {
		return []string{"- " + excerpt(old, 0), "+ " + excerpt(fresh, 0)}
	}
	return []string{
		fmt.Sprintf("  after %d equal characters:", utf8.RuneCountInString(strings.TrimPrefix(old[:same], `"`))),
		"- " + excerpt(old, same-contextChars), "+ " + excerpt(fresh, same-contextChars),
	}
}

func excerpt(text string, from int) string {
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	if from > 0 {
		text = "…" + text[from:min(len(text), from+16*maxValueWidth)]
	}
	return term.Clip(text, maxValueWidth)
}

// lineDiff shows each changed line, with one line of context on either side.
func lineDiff(old, fresh []string) []string {
	var out diffPrinter
	context := func(index int) {
		if index >= out.next && index < len(old) && old[index] != "" {
			out.add(index, index+1, "  "+excerpt(old[index], 0))
		}
	}
	pairs, isRough := Align(old, fresh)
	for _, hunk := range hunksOf(pairs, old, fresh) {
		context(hunk.Start - 1)
		for i := range max(len(hunk.Removed), len(hunk.Added)) {
			index := hunk.Start + i
			switch {
			case i >= len(hunk.Removed):
				out.add(hunk.End(), hunk.End(), "+ "+excerpt(hunk.Added[i], 0))
			case i >= len(hunk.Added):
				out.add(index, index+1, "- "+excerpt(hunk.Removed[i], 0))
			default:
				out.add(index, index+1, changedLines(hunk.Removed[i], hunk.Added[i])...)
			}
		}
		context(hunk.End())
	}
	if isRough {
		return append(out.lines, "  "+RoughAlignment)
	}
	return out.lines
}

// A diffPrinter collects the lines of a diff, up to a limit, and says where it skips ahead.
type diffPrinter struct {
	lines []string
	next  int // the index of the first old line that has not been shown or skipped
	full  bool
}

// add shows lines for the old text's lines from start up to end.
func (p *diffPrinter) add(start, end int, lines ...string) {
	if p.full {
		return
	}
	if len(p.lines) >= maxDiffLines {
		p.lines = append(p.lines, "  … and more lines")
		p.full = true
		return
	}
	if start != p.next {
		p.lines = append(p.lines, fmt.Sprintf("  @ line %d", start+1))
	}
	p.lines = append(p.lines, lines...)
	p.next = end
}
