package viewer

import (
	"bytes"
	"strings"

	"github.com/mcptape/mcptape/filter"
)

// A search is the part of a query that needs payloads. Rows cache its result under its number.
type search struct {
	text   string // in lower case
	jq     string
	expr   *filter.Expr
	number int
}

// setSearch starts a new search, unless q repeats the last one. The caller holds the lock.
func (l *library) setSearch(q query) error {
	s := search{text: strings.ToLower(q.Text), jq: q.JQ, number: l.search.number + 1}
	if s.text == l.search.text && s.jq == l.search.jq {
		return nil
	}
	if s.jq != "" {
		expr, err := filter.Compile(s.jq)
		if err != nil {
			return err
		}
		s.expr = expr
	}
	l.search = s
	return nil
}

// finds is matches with a cache. A call that is still waiting is searched again each time.
func (s *search) finds(r *row) (bool, error) {
	if s.text == "" && s.expr == nil {
		return true, nil
	}
	if r.searched == s.number {
		return r.matched, nil
	}
	matched, err := s.matches(r)
	if err == nil && !r.waiting {
		r.searched = s.number
		r.matched = matched
	}
	return matched, err
}

func (s *search) matches(r *row) (bool, error) {
	if r.kind != kindCall {
		part, err := r.line.Load()
		if err != nil {
			return false, err
		}
		return s.hasTextIn([]byte(r.label), []byte(r.gist), part.Msg, part.Line.Text), nil
	}
	call, err := r.call.Load()
	if err != nil {
		return false, err
	}
	if !s.hasTextIn([]byte(r.label), call.Request.Msg, call.Answer.Msg) {
		return false, nil
	}
	if s.expr == nil {
		return true, nil
	}
	return s.expr.Match(call)
}

func (s *search) hasTextIn(texts ...[]byte) bool {
	if s.text == "" {
		return true
	}
	for _, text := range texts {
		if bytes.Contains(bytes.ToLower(text), []byte(s.text)) {
			return true
		}
	}
	return false
}
