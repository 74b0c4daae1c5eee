package diff

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// hider returns what redacts a text, having seen each secret in the aligned calls.
func hider(options redact.Options, rows []Row) (func(string) string, error) {
	type secret struct{ label, value string }
	var found [2][]secret
	var group errgroup.Group
	for i, half := range [2][]Row{rows[:len(rows)/2], rows[len(rows)/2:]} {
		own, seen := options, map[string]bool{}
		own.OnSecret = func(label, value string) {
			if !seen[value] {
				seen[value], found[i] = true, append(found[i], secret{label, value})
			}
		}
		group.Go(func() error { return showTo(redact.New(own), half) })
	}
	err := group.Wait()
	redactor := redact.New(options)
	for _, s := range slices.Concat(found[:]...) {
		redactor.Remember(nil, subst.BaseLabel(s.label), s.value)
	}
	return func(text string) string { return redactor.Text(nil, text) }, err
}

func showTo(redactor *redact.Redactor, rows []Row) error {
	for _, row := range rows {
		// The request's hash leaves out _meta, which no report of an equal call shows.
		if row.a != nil && row.b != nil && row.a.request == row.b.request && row.a.answer == row.b.answer {
			row.b = nil
		}
		for _, it := range []*item{row.a, row.b} {
			if it == nil {
				continue
			}
			call, err := it.call.Load()
			if err != nil {
				return err
			}
			for _, part := range []tape.Part{call.Request, call.Answer} {
				if part.Msg != nil {
					_, _ = redactor.Line(&tape.Line{Session: call.Session, From: part.Line.From, Msg: part.Msg}) // only a path expression can fail
				}
			}
		}
	}
	return nil
}
