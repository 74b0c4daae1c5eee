package compare

import (
	"bytes"
	"maps"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// listKeys has, for each method whose pages make one list, the key of the list in a result.
var listKeys = map[string]string{
	mcp.ListTools:              "tools",
	"prompts/list":             "prompts",
	"resources/list":           "resources",
	"resources/templates/list": "resourceTemplates",
}

// IsPage reports whether a call is an answered request for a list that may come in pages.
func IsPage(call *tape.Call) bool {
	return listKeys[call.Method] != "" && call.From == tape.Client && call.Status.IsAnswered()
}

// Items returns the members of the list on a page.
func Items(page *tape.Call) [][]byte {
	return rawjson.Elements(rawjson.Get(page.Result, listKeys[page.Method]))
}

// ItemName returns the name or URI of a member of a method's list.
func ItemName(method string, item []byte) string {
	return rawjson.GetString(item, identifyingKey(Path{"result", listKeys[method]}))
}

// WithItems returns the answer to a list request with other members, and with another cursor or none.
func WithItems(method string, answer []byte, items [][]byte, cursor []byte) []byte {
	list := slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
	result := rawjson.Set(rawjson.Get(answer, "result"), list, listKeys[method])
	if cursor != nil {
		result = rawjson.Set(result, cursor, "nextCursor")
	} else if mcp.NextCursor(result) != nil {
		result = rawjson.Delete(result, "nextCursor")
	}
	return rawjson.Set(answer, result, "result")
}

// Pages finds the pages that belong to one list, in one session. The zero value is ready to use.
type Pages[T any] struct {
	// open has the lists that wait for a request with each method and cursor.
	open map[string][]T
}

// Add takes the next call, with a value that stands for the list that it may start.
// If it continues an earlier list instead, Add returns the value of that one.
func (p *Pages[T]) Add(list T, call *tape.Call) (_ T, continues bool) {
	if !IsPage(call) {
		return list, false
	}
	if cursor := mcp.Cursor(call.Params); cursor != nil {
		key := call.Method + mcp.IDKey(cursor)
		waiting := p.open[key]
		if len(waiting) == 0 {
			return list, false
		}
		list, continues = waiting[len(waiting)-1], true
		p.open[key] = waiting[:len(waiting)-1]
	}
	if next := mcp.NextCursor(call.Result); next != nil {
		if p.open == nil {
			p.open = map[string][]T{}
		}
		key := call.Method + mcp.IDKey(next)
		p.open[key] = append(p.open[key], list)
	}
	return list, continues
}

// JoinPages returns the first page's call as if its answer had held the whole list. It has
// the last page's cursor, if that has one. If the last page failed, so did the whole.
func JoinPages(pages []*tape.Call) *tape.Call {
	first, last := pages[0], pages[len(pages)-1]
	if len(pages) == 1 {
		return first
	}
	whole := *first
	if last.Status != tape.OK {
		whole.Status, whole.Answer = last.Status, last.Answer
		whole.Result, whole.Error = last.Result, last.Error
		return &whole
	}
	var items [][]byte
	for _, page := range pages {
		items = append(items, Items(page)...)
	}
	whole.Answer.Msg = WithItems(first.Method, first.Answer.Msg, items, mcp.NextCursor(last.Result))
	whole.Result = rawjson.Get(whole.Answer.Msg, "result")
	return &whole
}

// comparableLists returns two results of a list without what only shows how far each was read.
func comparableLists(method string, old, fresh any) (any, any) {
	was, wasObject := old.(map[string]any)
	now, isObject := fresh.(map[string]any)
	key := listKeys[method]
	if key == "" || !wasObject || !isObject {
		return old, fresh
	}
	was = maps.Clone(was)
	now = maps.Clone(now)
	oldGoesOn, freshGoesOn := was["nextCursor"] != nil, now["nextCursor"] != nil
	oldItems, _ := was[key].([]any)
	freshItems, _ := now[key].([]any)
	switch {
	case oldGoesOn && !freshGoesOn && len(freshItems) <= len(oldItems):
		delete(now, "nextCursor") // a change, since what the old cursor led to is gone
	case freshGoesOn && !oldGoesOn:
		delete(was, "nextCursor") // a change, since nothing is known of the new list's end
	default:
		delete(was, "nextCursor")
		delete(now, "nextCursor")
	}
	if oldGoesOn {
		dropUnread(key, now, was, freshGoesOn)
	}
	if freshGoesOn {
		dropUnread(key, was, now, oldGoesOn)
	}
	return was, now
}

// dropUnread drops from a result the members after the last one that it shares with
// a list that was read only in part, since those may be on that list's other pages.
func dropUnread(key string, result, partial map[string]any, isPartial bool) {
	nameKey := identifyingKey(Path{"result", key})
	items, isList := result[key].([]any)
	read, wasList := partial[key].([]any)
	if !isList || !wasList {
		return
	}
	names, _ := indexByName(nameKey, side{value: read})
	_, indexes := indexByName(nameKey, side{value: items})
	end := 0
	for _, name := range names {
		index, isShared := indexes[name]
		if !isShared && isPartial {
			return // each has what the other lacks, which must not pass for equal
		}
		if isShared {
			end = max(end, index+1)
		}
	}
	if end > 0 {
		result[key] = items[:end]
	}
}
