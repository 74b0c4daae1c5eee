package learn

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// SentIn returns the values of minted that a client's request has in it.
func SentIn(call *tape.Call, minted subst.Table) []subst.Match {
	if call.From != tape.Client || call.Params == nil {
		return nil
	}
	return minted.Matches(rawjson.Delete(call.Params, "_meta"))
}

// isSentBack reports whether a value that first shows in t's answer comes back in a later request.
func (l *learner) isSentBack(t *sample, value, key string) bool {
	if value == "" || l.carried[value] {
		return false
	}
	// Only the requests that have the value's rarest word need a closer look.
	candidates := l.samples
	for _, word := range wordsOf(value) {
		if len(l.senders[word]) < len(candidates) {
			candidates = l.senders[word]
		}
	}
	var minted subst.Table
	minted.AddMinted(value, value, key, t.Recorded.Label)
	first := slices.IndexFunc(candidates, func(other *sample) bool { return len(SentIn(other.Recorded, minted)) > 0 })
	return first >= 0 && candidates[first].index > t.index
}

// addSender notes the words in the keys and values of t's request.
func (l *learner) addSender(t *sample) {
	var add func(v any)
	add = func(v any) {
		if text, isText := v.(string); isText {
			if inner, ok := rawjson.OpenText(text); ok {
				v = inner
			}
		}
		switch v := v.(type) {
		case map[string]any:
			for key, member := range v {
				l.addWords(t, key)
				add(member)
			}
		case []any:
			for _, element := range v {
				add(element)
			}
		default:
			l.addWords(t, rawjson.ScalarText(v))
		}
	}
	add(rawjson.Decode(t.Recorded.Params))
}

func (l *learner) addWords(t *sample, text string) {
	for _, word := range wordsOf(text) {
		if senders := l.senders[word]; len(senders) == 0 || senders[len(senders)-1] != t {
			l.senders[word] = append(senders, t)
		}
	}
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
