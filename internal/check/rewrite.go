package check

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

var errNotPlain = errors.New("cannot edit this file in place: it is not a plain tape, or it has changed meanwhile")

// Rewrite returns t's file with the learned rules and accepted answers of the
// report. Every other byte is kept. Content is the file as it is now.
func (r *Report) Rewrite(t *input.Tape, content []byte) ([]byte, error) {
	starts, err := locate(t, content)
	if err != nil {
		return nil, err
	}
	lineEnd := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	anchors := ruleAnchors(t)
	var edits []rawjson.Edit
	for _, s := range r.byTape[t] {
		for old, line := range s.updated {
			edits = append(edits, rawjson.Edit{Start: starts[old], End: starts[old] + len(old.Raw), Text: string(line.Bytes())})
		}
		edits = append(edits, s.ruleEdits(anchors[s.recorded.Session], starts, content, lineEnd)...)
	}
	slices.SortFunc(edits, func(a, b rawjson.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return rawjson.Apply(content, edits), nil
}

// ruleAnchors returns for each session the last of its header and rules, or else its first line.
func ruleAnchors(t *input.Tape) map[*tape.Session]*tape.Line {
	anchors := map[*tape.Session]*tape.Line{}
	for _, line := range t.Lines {
		if anchors[line.Session] == nil || isHeaderOrRule(line) {
			anchors[line.Session] = line
		}
	}
	return anchors
}

func isHeaderOrRule(line *tape.Line) bool { return line.Header != nil || line.Rule != nil }

// ruleEdits puts the new rules in place of the outdated ones. If there are none, they go
// after an anchor that is a header or a rule, and before any other.
func (s *Session) ruleEdits(anchor *tape.Line, starts map[*tape.Line]int, content []byte, lineEnd string) []rawjson.Edit {
	var rules strings.Builder
	for _, rule := range s.newRules {
		rules.Write((&tape.Line{Session: s.recorded.Session, Rule: &rule}).Bytes())
		rules.WriteString(lineEnd)
	}
	after := func(line *tape.Line) int {
		end := starts[line] + len(line.Raw)
		if bytes.HasPrefix(content[end:], []byte(lineEnd)) {
			return end + len(lineEnd)
		}
		return end
	}
	var edits []rawjson.Edit
	for _, line := range s.outdatedRules {
		edits = append(edits, rawjson.Edit{Start: starts[line], End: after(line)})
	}
	switch {
	case len(edits) > 0:
		edits[0].Text = rules.String()
	case len(s.newRules) == 0:
	case isHeaderOrRule(anchor):
		end := starts[anchor] + len(anchor.Raw)
		edits = append(edits, rawjson.Edit{Start: end, End: end, Text: lineEnd + strings.TrimSuffix(rules.String(), lineEnd)})
	default:
		edits = append(edits, rawjson.Edit{Start: starts[anchor], End: starts[anchor], Text: rules.String()})
	}
	return edits
}

// CanRewrite returns why t cannot be edited in content, or nil.
func CanRewrite(t *input.Tape, content []byte) error {
	_, err := locate(t, content)
	return err
}

// locate finds where each line of t starts in content.
func locate(t *input.Tape, content []byte) (map[*tape.Line]int, error) {
	starts, done := map[*tape.Line]int{}, 0
	for _, line := range t.Lines {
		i := bytes.Index(content[done:], line.Raw)
		if i < 0 {
			err := &tape.Error{File: t.Name, Line: line.Number, Err: errNotPlain}
			return nil, term.Hint(err, "mcptape export %s -o FILE.jsonl writes a plain tape", t.Name)
		}
		starts[line] = done + i
		done = starts[line] + len(line.Raw)
	}
	return starts, nil
}
