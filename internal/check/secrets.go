package check

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/redact"
	"github.com/mcptape/mcptape/tape"
)

// secrets hides, in what a live server sent, all that a recorder would have, and all that this tape's recorder did.
type secrets struct {
	redactor *redact.Redactor
	session  *tape.Session
}

func newSecrets(options redact.Options, recorded *input.Session) *secrets {
	// A key whose every value is hidden was given to the recorder with --key.
	hiddenOnly := map[string]bool{}
	if slices.ContainsFunc(recorded.Parts, func(part tape.Part) bool { return subst.HasPlaceholder(part.Msg) }) {
		for _, part := range recorded.Parts {
			compare.Leaves(rawjson.Decode(part.Msg), nil, func(path compare.Path, leaf any) {
				text, _ := leaf.(string)
				was, seen := hiddenOnly[path.LastKey()]
				hiddenOnly[path.LastKey()] = (was || !seen) && strings.HasPrefix(text, subst.PlaceholderPrefix+subst.Label(path.LastKey())) && subst.IsPlaceholder(text)
			})
		}
	}
	maps.DeleteFunc(hiddenOnly, func(_ string, only bool) bool { return !only })
	options.Keys = slices.AppendSeq(slices.Clone(options.Keys), maps.Keys(hiddenOnly))
	return &secrets{redactor: redact.New(options), session: &tape.Session{}}
}

func (s *secrets) observe(event transport.Event) {
	if event.End == nil {
		_, _ = s.redactor.Line(event.Line(s.session, time.Time{})) // a failing path expression leaves the other rules applied
	}
}

// learnFrom remembers the live values that the tape has placeholders for.
func (s *secrets) learnFrom(result *drive.Result) {
	if result.Recorded == nil || result.Live == nil || !subst.HasPlaceholder(result.Recorded.Result) {
		return
	}
	live := rawjson.Decode(result.Live.Result)
	compare.Leaves(rawjson.Decode(result.Recorded.Result), nil, func(path compare.Path, leaf any) {
		pattern, _ := leaf.(string)
		value, _ := path.In(live)
		text := rawjson.ScalarText(value)
		if _, labels := subst.SplitAtPlaceholders(pattern); len(labels) > 0 && !subst.HasPlaceholder([]byte(s.hide(text))) {
			for i, secret := range subst.HiddenValues(pattern, text) {
				s.redactor.Remember(s.session, subst.BaseLabel(labels[i]), secret)
			}
		}
	})
}

func (s *secrets) hide(text string) string { return s.redactor.Text(s.session, text) }

func (s *secrets) hideMessage(from tape.Side, msg []byte) ([]byte, error) {
	line, err := s.redactor.Line(tape.NewLine(s.session, time.Time{}, from, msg))
	return line.Msg, err
}
