package check

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// objectionToList returns why the tape's pages cannot take a live list, or "".
func objectionToList(result *drive.Result) string {
	switch {
	case len(result.Pages) > 1 && result.Live.Status != tape.OK:
		return "the recorded pages were kept, since the list became an error; record again with mcptape record --script"
	case result.Pages != nil && mcp.NextCursor(result.Live.Result) != nil && mcp.NextCursor(result.Recorded.Result) == nil:
		return "the recorded list was kept, since the live one goes in a circle"
	}
	return ""
}

// editsOf returns the edit for each recorded call that a result stands for. A list keeps its recorded
// pages and cursors: each member stays on its page, and new ones go on the last.
func editsOf(result *drive.Result, whole edit) map[*tape.Call]edit {
	pages := result.Pages
	if len(pages) <= 1 {
		return map[*tape.Call]edit{result.Recorded: whole}
	}
	method, last := result.Recorded.Method, len(pages)-1
	accepted := &tape.Call{Method: method, Result: rawjson.Get(whole.msg, "result")}
	edits := map[*tape.Call]edit{}
	for i, items := range spread(compare.Items(accepted), pages) {
		page := pages[i]
		cursor := mcp.NextCursor(page.Result)
		if i == last && mcp.NextCursor(accepted.Result) == nil {
			cursor = nil
		}
		// The rest of the first page is what a comparison sees of the rest of each.
		answer := messageOf(page)
		if i == 0 || page.Status != tape.OK {
			answer = rawjson.Set(whole.msg, page.ID, "id")
		}
		e := whole
		e.msg = compare.WithItems(method, answer, items, cursor)
		e.cut = compare.IsCut(page.Answer.Line, e.msg)
		if rawjson.Hash(e.msg) != rawjson.Hash(messageOf(page)) {
			edits[page] = e
		}
	}
	return edits
}

// spread returns the members of a list for each recorded page, in the recorded order.
func spread(items [][]byte, pages []*tape.Call) [][][]byte {
	method := pages[0].Method
	byName := map[string]int{}
	for i, item := range items {
		byName[compare.ItemName(method, item)] = i
	}
	// Members that share a name, or have none, are compared by position.
	onPage := make([][][]byte, len(pages))
	if len(byName) < len(items) {
		onPage[0] = items
		return onPage
	}
	left := slices.Clone(items)
	for i, page := range pages {
		for _, recorded := range compare.Items(page) {
			name := compare.ItemName(method, recorded)
			if index, isLeft := byName[name]; isLeft {
				onPage[i] = append(onPage[i], items[index])
				left[index] = nil
				delete(byName, name)
			}
		}
	}
	last := len(pages) - 1
	onPage[last] = append(onPage[last], slices.DeleteFunc(left, func(item []byte) bool { return item == nil })...)
	return onPage
}
