package check

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

var errNotPlain = errors.New("cannot edit this file in place: it is not a plain tape, or it has changed meanwhile")

// accept turns each changed answer into an edit of the tape.
func (s *Session) accept() error {
	for _, v := range s.Calls {
		if len(v.changes) == 0 {
			continue
		}
		if v.isOurFault() {
			v.addHint("this error was not accepted, since the request was at fault")
			continue
		}
		recorded, live := fromServer(v.result.Recorded), fromServer(v.result.Live)
		if recorded.Msg == nil || live.Msg == nil {
			continue
		}
		msg, err := s.run.hider.Replacement(recorded.Msg, v.result.Table.Inverse().Message(live.Msg))
		if err != nil {
			return err
		}
		// The rest of the tape refers to these, so they come after redaction, which might hide them.
		msg = rawjson.Set(msg, rawjson.Get(recorded.Msg, "id"), "id")
		msg = subst.KeepOpaque(recorded.Msg, msg)
		v.Outcome = Updated
		v.Hints = nil
		v.Follows = 0
		s.edits = append(s.edits, edit{recorded, msg})
	}
	return nil
}

// isOurFault reports whether the call became an error after it was sent a stale
// id or a placeholder. Such an answer says nothing about the server.
func (v *Verdict) isOurFault() bool {
	becameError := v.result.Live.Status.IsError() && !v.result.Recorded.Status.IsError()
	return v.Outcome == Failed && becameError && (v.Follows != 0 || len(v.result.Unfilled) > 0)
}

// fromServer returns the half of a call that the server sent.
func fromServer(call *tape.Call) tape.Part {
	if call.From == tape.Server {
		return call.Request
	}
	return call.Answer
}

type edit struct {
	part tape.Part
	msg  []byte
}

// Rewrite returns t's file with the learned rules and accepted answers of the
// report. Every other byte is kept. Content is the file as it is now.
func (r *Report) Rewrite(t *input.Tape, content []byte) ([]byte, error) {
	spans, err := locate(t, content)
	if err != nil {
		return nil, err
	}
	replaced := map[*tape.Line]*tape.Line{}
	var edits []rawjson.Edit
	for _, s := range r.Sessions {
		if s.tape != t {
			continue
		}
		for _, e := range s.edits {
			line := cmp.Or(replaced[e.part.Line], e.part.Line)
			replaced[e.part.Line] = line.WithMsg(bytes.Replace(line.Msg, e.part.Msg, e.msg, 1))
		}
		if len(s.Learned) > 0 {
			edits = append(edits, s.insertRules(spans, content))
		}
	}
	for old, line := range replaced {
		edits = append(edits, rawjson.Edit{Start: spans[old], End: spans[old] + len(old.Raw), Text: string(line.Raw)})
	}
	slices.SortFunc(edits, func(a, b rawjson.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return rawjson.Apply(content, edits), nil
}

// insertRules puts the learned rules after the session's header and its other rules, or else before its first line.
func (s *Session) insertRules(spans map[*tape.Line]int, content []byte) rawjson.Edit {
	lineEnd := "\n"
	if bytes.Contains(content, []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	var rules []string
	for _, rule := range s.Learned {
		rules = append(rules, string((&tape.Line{Session: s.recorded.Session, Rule: &rule}).Bytes()))
	}
	var first, anchor *tape.Line
	for _, line := range s.tape.Lines {
		if line.Session != s.recorded.Session {
			continue
		}
		first = cmp.Or(first, line)
		if line.Header != nil || line.Rule != nil {
			anchor = line
		}
	}
	if anchor == nil {
		return rawjson.Edit{Start: spans[first], End: spans[first], Text: strings.Join(rules, lineEnd) + lineEnd}
	}
	end := spans[anchor] + len(anchor.Raw)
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
