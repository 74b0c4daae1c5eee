// Package compare finds the differences between two calls, sequences or texts, and
// prepares them for a report. It is the one comparison behind check, diff and replay.
package compare

import (
	"bytes"
	"maps"
	"slices"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/internal/vary"
	"github.com/mcptape/mcptape/tape"
)

// A Comparer compares the calls of an old session with those of a new one.
type Comparer struct {
	Rules filter.Rules
	// Table turns the old session's values into the new one's. Carry adds to it.
	Table subst.Table
	// Varying applies the vary rules. Carry and Match add to what it knows.
	Varying vary.Matcher
	// Hide, if set, redacts a text as a recorder would have.
	Hide func(string) string
	// BothRecorded means that the new session is from a tape too. Otherwise it is
	// live, and what looks like a placeholder or a cut text in it is just text.
	BothRecorded bool
	// OnRoughAlignment, if set, is called when the changes in a list may not be the fewest.
	OnRoughAlignment func()
}

// Requests returns the changes between the canonical forms of two calls' params.
func (c *Comparer) Requests(old, fresh *tape.Call) ([]Change, error) {
	translated := c.Translate(old)
	plain := func(fresh *tape.Call) ([]Change, error) {
		if bytes.Equal(translated.Params, fresh.Params) {
			return nil, nil
		}
		return c.compare(old, translated, fresh, c.requestSide, "params")
	}
	if old.From == tape.Server {
		return c.compareVarying(old, translated, fresh, plain)
	}
	translated = (&Comparer{Table: c.Varying.Minted}).Translate(translated)
	return plain(c.withOldReplyKeys(old, fresh))
}

func (c *Comparer) requestSide(call *tape.Call) (side, error) {
	request, err := c.Request(call)
	return side{map[string]any{"params": rawjson.Decode(request.params)}, request.ignored}, err
}

// Answers returns the changes in result and error.
func (c *Comparer) Answers(old, fresh *tape.Call) ([]Change, error) {
	translated := c.Translate(old)
	fresh = withOldQuestionKeys(translated, fresh)
	plain := func(fresh *tape.Call) ([]Change, error) {
		if bytes.Equal(translated.Result, fresh.Result) && bytes.Equal(translated.Error, fresh.Error) {
			return nil, nil
		}
		return c.compare(old, translated, fresh, c.answerSide, "result", "error")
	}
	if old.From == tape.Server {
		return plain(fresh) // the client's reply
	}
	return c.compareVarying(old, translated, fresh, plain)
}

func (c *Comparer) answerSide(call *tape.Call) (side, error) {
	value, ignored, err := c.View(call)
	return side{value, newMask(ignored)}, err
}

// FromServer returns the changes in what the server sent: its answer, or its own request.
func (c *Comparer) FromServer(old, fresh *tape.Call) ([]Change, error) {
	if old.From == tape.Server {
		return c.Requests(old, fresh)
	}
	return c.Answers(old, fresh)
}

// compare returns the changes in some fields from translated, which is old in the new session's terms, to fresh.
func (c *Comparer) compare(
	old, translated, fresh *tape.Call, sideOf func(*tape.Call) (side, error), fields ...string,
) ([]Change, error) {
	a, err := sideOf(translated)
	if err != nil {
		return nil, err
	}
	b, err := sideOf(fresh)
	if err != nil {
		return nil, err
	}
	d := differ{Comparer: c, method: old.Method}
	for _, field := range fields {
		d.under(field, a.member(field), b.member(field))
	}
	if len(d.changes) == 0 || translated == old {
		return d.changes, nil
	}
	recorded, err := sideOf(old)
	if err != nil {
		return nil, err
	}
	inRecorded := NewFinder(recorded.value)
	return slices.DeleteFunc(d.changes, func(change Change) bool { return c.isAsRecorded(change, inRecorded) }), nil
}

// isAsRecorded reports whether the new value is just what was recorded. That is no
// change, even if it happens to contain the recorded directory or to equal a minted id.
func (c *Comparer) isAsRecorded(change Change, recorded *Finder) bool {
	was, ok := recorded.At(change.Path)
	if !ok || change.New == Absent || hash(was) != hash(change.New) {
		return false
	}
	text, key := rawjson.ScalarText(was), change.Path.LastKey()
	return !c.Table.HasMinted(text, key) && !c.Varying.Minted.HasMinted(text, key)
}

// View returns a call decoded, normalized and without the protocol's noise, and the paths to ignore in it.
func (c *Comparer) View(call *tape.Call) (map[string]any, [][]any, error) {
	value, ignored, err := c.Rules.View(call)
	if err != nil {
		return nil, nil, err
	}
	value["params"] = rawjson.Decode(blankedParams(value["params"]))
	method, _ := value["method"].(string)
	dropResultNoise(method, objectAt(value, "result"))
	return value, ignored, nil
}

// Ignores reports whether a key rule, or one of the paths that View gave, covers path.
func (c *Comparer) Ignores(path Path, ignored [][]any) bool {
	for end := 1; end <= len(path); end++ {
		isPrefix := func(other []any) bool { return slices.Equal(other, path[:end]) }
		if isIgnoredKey(c.Rules, path[:end]) || slices.ContainsFunc(ignored, isPrefix) {
			return true
		}
	}
	return false
}

// isIgnoredKey reports whether a key rule covers path. None covers a whole field of the call, such as its result.
func isIgnoredKey(rules filter.Rules, path Path) bool { return len(path) > 1 && rules.IgnoresKey(path) }

// Translate returns an old call as the new session would have it.
func (c *Comparer) Translate(old *tape.Call) *tape.Call {
	if c.Table.IsIdentity() {
		return old
	}
	translated := *old
	translated.Params = c.Table.JSON(old.Params)
	translated.Result = c.Table.JSON(old.Result)
	translated.Error = c.Table.JSON(old.Error)
	translated.Name = c.Table.Text(old.Name)
	translated.Label = c.Table.Text(old.Label)
	return &translated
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
