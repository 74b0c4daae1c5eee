package diff

import (
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// hider returns what redacts a text, having seen each secret of the given runs.
func hider(options redact.Options, runs ...*Run) (func(string) string, error) {
	redactor, all := redact.New(options), &tape.Session{}
	type secret struct{ label, value string }
	found := make([][]secret, len(runs))
	var group errgroup.Group
	for i, r := range runs {
		own, seen := options, map[string]bool{}
		own.OnSecret = func(label, value string) {
			if !seen[value] {
				seen[value], found[i] = true, append(found[i], secret{label, strings.Clone(value)})
			}
		}
		group.Go(func() error { return r.showTo(redact.New(own)) })
	}
	err := group.Wait()
	for _, s := range slices.Concat(found...) {
		name, _, _ := strings.Cut(s.label, "#")
		redactor.Remember(all, name, s.value)
	}
	return func(text string) string { return redactor.Text(all, text) }, err
}

func (r *Run) showTo(redactor *redact.Redactor) error {
	for _, it := range slices.Concat(r.client, r.server) {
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
	return nil
}
