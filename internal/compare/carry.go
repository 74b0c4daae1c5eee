package compare

import (
	"sync"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// Carry notes the values that the rules say this call minted. From then
// on the old ones stand for the new, in this call too.
func (c *Comparer) Carry(old, fresh *tape.Call) error {
	olds, err := c.Rules.Carried(old)
	if err != nil {
		return err
	}
	news, err := c.Rules.Carried(fresh)
	if err != nil {
		return err
	}
	keys := sync.OnceValue(func() map[string]string { return keysByValue(old.Result) })
	for rule := range olds {
		for i := range min(len(olds[rule]), len(news[rule])) {
			was, now := olds[rule][i], news[rule][i]
			wasText, nowText := rawjson.ScalarText(was), rawjson.ScalarText(now)
			if wasText != "" && nowText != "" && gojq.TypeOf(was) == gojq.TypeOf(now) {
				c.addMinted(wasText, nowText, keys()[wasText], old)
			}
		}
	}
	c.Match(old, fresh)
	return nil
}

func (c *Comparer) addMinted(was, now, key string, old *tape.Call) {
	// The new value is put into the recorded calls, where it must not become a wildcard.
	if !c.BothRecorded && isWildcard(now) && !isWildcard(was) {
		return
	}
	// Two values may have been cut to the same text. Which one a request meant is then unknown.
	wasCut := old.Answer.Line != nil && old.Answer.Line.Cut && subst.LooksCut(was)
	if earlier, ok := c.Table.Lookup(was); ok && wasCut && earlier != now {
		now = was
	}
	c.Table.AddMinted(was, now, key, old.Label)
}

func isWildcard(text string) bool { return hasPlaceholder(text) || subst.LooksCut(text) }

// keysByValue returns the key under which a result first has each of its strings and numbers.
func keysByValue(result []byte) map[string]string {
	keys := map[string]string{}
	Leaves(rawjson.Decode(result), nil, func(path Path, leaf any) {
		if text := rawjson.ScalarText(leaf); keys[text] == "" {
			keys[text] = path.LastKey()
		}
	})
	return keys
}
