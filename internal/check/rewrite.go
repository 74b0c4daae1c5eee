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
		if len(s.Learned) > 0 {
			anchor := anchors[s.recorded.Session]
			edits = append(edits, s.insertRules(anchor, starts[anchor], lineEnd))
		}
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

// insertRules puts the learned rules after an anchor that is a header or a rule, and before any other.
func (s *Session) insertRules(anchor *tape.Line, start int, lineEnd string) rawjson.Edit {
	var rules []string
	for _, rule := range s.Learned {
		rules = append(rules, string((&tape.Line{Session: s.recorded.Session, Rule: &rule}).Bytes()))
	}
	if !isHeaderOrRule(anchor) {
		return rawjson.Edit{Start: start, End: start, Text: strings.Join(rules, lineEnd) + lineEnd}
	}
	end := start + len(anchor.Raw)
	return rawjson.Edit{Start: end, End: end, Text: lineEnd + strings.Join(rules, lineEnd)}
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
