// Package compare finds the differences between two values, calls or runs. It
// is the one comparison behind check, diff and replay.
package compare

import (
	"bytes"
	"maps"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// A Comparer compares the calls of an old session with those of a new one.
type Comparer struct {
	Rules filter.Rules
	// Table turns the old session's values into the new one's. Carry adds to it.
	Table subst.Table
	// Hide, if set, redacts a text as a recorder would have.
	Hide func(string) string
}

// Requests returns the changes in params.
func (c *Comparer) Requests(old, fresh *tape.Call) ([]Change, error) {
	return c.compare(old, fresh, "params")
}

// Answers returns the changes in result and error.
func (c *Comparer) Answers(old, fresh *tape.Call) ([]Change, error) {
	return c.compare(old, fresh, "result", "error")
}

// FromServer returns the changes in what the server sent: its answer, or its own request.
func (c *Comparer) FromServer(old, fresh *tape.Call) ([]Change, error) {
	if old.From == tape.Server {
		return c.Requests(old, fresh)
	}
	return c.Answers(old, fresh)
}

func (c *Comparer) compare(old, fresh *tape.Call, fields ...string) ([]Change, error) {
	translated := c.Translate(old)
	if sameBytes(translated, fresh, fields) {
		return nil, nil
	}
	a, ignoredA, err := c.View(translated)
	if err != nil {
		return nil, err
	}
	b, ignoredB, err := c.View(fresh)
	if err != nil {
		return nil, err
	}
	sideA, sideB := side{a, newMask(ignoredA)}, side{b, newMask(ignoredB)}
	d := differ{rules: c.Rules, hide: c.Hide}
	for _, field := range fields {
		d.under(field, sideA.member(field), sideB.member(field))
	}
	if len(d.changes) == 0 || translated == old {
		return d.changes, nil
	}
	// A value that is just as it was recorded has not changed, even if it happens
	// to contain the recorded directory or to equal a minted id.
	asRecorded, _, err := c.View(old)
	return slices.DeleteFunc(d.changes, func(change Change) bool {
		was, ok := change.Path.In(asRecorded)
		return ok && change.New != Absent && hash(was) == hash(change.New) && !c.Table.HasMinted(rawjson.ScalarText(was), change.Path.LastKey())
	}), err
}

// View returns a call decoded, normalized and without the protocol's noise, and the paths to ignore in it.
func (c *Comparer) View(call *tape.Call) (map[string]any, [][]any, error) {
	value, ignored, err := c.Rules.View(call)
	if err == nil {
		dropNoise(value)
	}
	return value, ignored, err
}

// HashRequest returns the same number for requests whose params are equal under the rules.
func (c *Comparer) HashRequest(call *tape.Call) (sum uint64, err error) {
	value, ignored, err := c.View(c.Translate(call))
	Leaves(value["params"], Path{"params"}, func(path Path, leaf any) {
		if !c.Ignores(path, ignored) {
			sum += rawjson.HashMember([]byte(path.String()), rawjson.Encode(leaf))
		}
	})
	return sum, err
}

// Ignores reports whether a key rule, or one of the paths that View gave, covers path.
func (c *Comparer) Ignores(path Path, ignored [][]any) bool {
	for end := 1; end <= len(path); end++ {
		if (end > 1 && c.Rules.IgnoresKey(path[:end])) || slices.ContainsFunc(ignored, func(other []any) bool { return slices.Equal(other, path[:end]) }) {
			return true
		}
	}
	return false
}

func sameBytes(a, b *tape.Call, fields []string) bool {
	if fields[0] == "params" {
		return bytes.Equal(a.Params, b.Params)
	}
	return bytes.Equal(a.Result, b.Result) && bytes.Equal(a.Error, b.Error)
}

// Translate returns an old call as the new session would have it.
func (c *Comparer) Translate(old *tape.Call) *tape.Call {
	if c.Table.IsIdentity() {
		return old
	}
	translated := *old
	translated.Params, translated.Result, translated.Error = c.Table.JSON(old.Params), c.Table.JSON(old.Result), c.Table.JSON(old.Error)
	translated.Name, translated.Label = c.Table.Text(old.Name), c.Table.Text(old.Label)
	return &translated
}

// Carry notes the values that the carry rules say this call minted. From then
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
	for rule := range olds {
		for i := range min(len(olds[rule]), len(news[rule])) {
			was, now := olds[rule][i], news[rule][i]
			wasText, nowText := rawjson.ScalarText(was), rawjson.ScalarText(now)
			if wasText != "" && nowText != "" && gojq.TypeOf(was) == gojq.TypeOf(now) {
				c.Table.AddMinted(wasText, nowText, keyOf(was, old.Result), old.Label)
			}
		}
	}
	return nil
}

// keyOf returns the key under which a result first has the value, or "".
func keyOf(value any, result []byte) (key string) {
	Leaves(rawjson.Decode(result), nil, func(path Path, leaf any) {
		if key == "" && rawjson.ScalarText(leaf) == rawjson.ScalarText(value) {
			key = path.LastKey()
		}
	})
	return key
}

// Leaves calls visit with each scalar in v and its path, in a fixed order. It
// goes into JSON text. The path is only valid during the call.
func Leaves(v any, path Path, visit func(Path, any)) {
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			Leaves(v[key], append(path, key), visit)
		}
	case []any:
		for i, element := range v {
			Leaves(element, append(path, i), visit)
		}
	default:
		text, _ := v.(string)
		if inner, ok := rawjson.OpenText(text); ok {
			Leaves(inner, path, visit)
		} else {
			visit(path, v)
		}
	}
}
