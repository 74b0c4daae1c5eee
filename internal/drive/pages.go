package drive

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A list is the recorded pages of one list of tools, prompts or resources.
type list struct {
	pages []*tape.Call
	// more are the live pages after those, and problem is why the last of them has no answer.
	more    []*tape.Call
	problem Problem
}

// paging is how the recorded pages of a plan belong together.
type paging struct {
	lists map[*tape.Call]*list
	// sources has the page that handed out each request's cursor.
	sources map[*tape.Call]*tape.Call
}

func pagingOf(p *plan) paging {
	found := paging{lists: map[*tape.Call]*list{}, sources: map[*tape.Call]*tape.Call{}}
	var pages compare.Pages[*list]
	handedOutBy := map[string]*tape.Call{}
	for _, s := range p.steps {
		for _, part := range s.send {
			if part.Role == tape.Request && mcp.Cursor(part.Call.Params) != nil {
				found.sources[part.Call] = handedOutBy[part.Call.Method+mcp.IDKey(mcp.Cursor(part.Call.Params))]
			}
		}
		page := s.await
		if page == nil || !compare.IsPage(page) {
			continue
		}
		l, continues := pages.Add(&list{}, page)
		if continues {
			found.sources[page] = l.pages[len(l.pages)-1]
		}
		l.pages = append(l.pages, page)
		found.lists[page] = l
		if cursor := mcp.NextCursor(page.Result); cursor != nil {
			handedOutBy[page.Method+mcp.IDKey(cursor)] = page
		}
	}
	return found
}

// withoutLostPages leaves out the requests for pages that the live list does not have.
func (r *run) withoutLostPages(parts []tape.Part) []tape.Part {
	return slices.DeleteFunc(slices.Clone(parts), func(part tape.Part) bool {
		source := r.paging.sources[part.Call]
		if source == nil {
			return false
		}
		result := r.byRecorded[source]
		if result == nil || result.Problem != "" || mcp.NextCursor(result.Live.Result) == nil {
			return true
		}
		// Another list may have handed out the same recorded cursor meanwhile.
		r.comparer.Table.AddOpaque(source.Result, result.Live.Result)
		return false
	})
}

// livePages returns the live pages of a list so far, and the problem that ended them, if any.
func (r *run) livePages(l *list) ([]*tape.Call, Problem) {
	var live []*tape.Call
	for _, page := range l.pages {
		result := r.byRecorded[page]
		if result == nil {
			break
		}
		if result.Problem != "" {
			return live, result.Problem
		}
		live = append(live, result.Live)
	}
	return append(live, l.more...), l.problem
}

// finishList reads on after the last recorded page of a list: to the end if
// the recorded client did, and otherwise until all that it saw has come.
func (r *run) finishList(recorded *tape.Call) {
	l := r.paging.lists[recorded]
	if l == nil || recorded != l.pages[len(l.pages)-1] {
		return
	}
	live, problem := r.livePages(l)
	if problem != "" || len(live) == 0 {
		return
	}
	missing := map[string]bool{}
	for _, page := range l.pages {
		for _, item := range compare.Items(page) {
			missing[compare.ItemName(page.Method, item)] = true
		}
	}
	isEnough := func(page *tape.Call) bool {
		for _, item := range compare.Items(page) {
			delete(missing, compare.ItemName(page.Method, item))
		}
		return len(missing) == 0 && mcp.NextCursor(recorded.Result) != nil
	}
	if !slices.ContainsFunc(live, isEnough) {
		l.more, l.problem = r.readOn(live[len(live)-1], isEnough)
	}
}

// readOn asks for the pages after one, until the list ends, goes in a circle, or a page is enough.
// They share one timeout, which ends an endless list.
func (r *run) readOn(page *tape.Call, isEnough func(*tape.Call) bool) (more []*tape.Call, problem Problem) {
	deadline := r.client.Deadline()
	for next := range r.client.PagesAfter(page) {
		result := &Result{Live: next}
		if r.await(result, deadline) != nil {
			return more, result.Problem
		}
		more = append(more, next)
		if isEnough(next) {
			break
		}
		if deadline.Passed() && mcp.NextCursor(next.Result) != nil {
			return more, TimedOut
		}
	}
	return more, ""
}

// joinLists returns the results with one for each list, in the place of its first page.
func (r *run) joinLists() []*Result {
	var results []*Result
	for _, result := range r.results {
		l := r.paging.lists[result.Recorded]
		if l == nil {
			results = append(results, result)
			continue
		}
		if result.Recorded != l.pages[0] {
			continue
		}
		live, problem := r.livePages(l)
		whole := *result
		whole.Recorded = r.player.wholeList(l.pages)
		whole.Pages = l.pages
		whole.Problem = problem
		if len(live) > 0 {
			whole.Live = compare.JoinPages(live)
		}
		results = append(results, &whole)
	}
	return results
}

// wholeList joins recorded pages. It gives the same call in every run, as a Result's Recorded is a key.
func (p *Player) wholeList(pages []*tape.Call) *tape.Call {
	ends := [2]*tape.Call{pages[0], pages[len(pages)-1]}
	whole, _ := p.wholeLists.LoadOrStore(ends, compare.JoinPages(pages))
	return whole.(*tape.Call)
}

// ListMethods has the method that lists what each method calls by name.
var ListMethods = map[string]string{mcp.CallTool: mcp.ListTools, mcp.GetPrompt: "prompts/list"}

// listAfterErrors returns by its method the whole list of tools or prompts, if a call of one got a new error.
// It is asked for last, so that no recorded call can be affected.
func (r *run) listAfterErrors() map[string]*tape.Call {
	lists := map[string]*tape.Call{}
	for _, result := range r.results {
		if !r.options.ListAfterErrors || result.Problem != "" || !hasNewError(result) {
			continue
		}
		method := ListMethods[result.Live.Method]
		if _, wasAsked := lists[method]; method != "" && !wasAsked {
			lists[method] = r.readList(method, result.Live)
		}
	}
	return lists
}

func hasNewError(result *Result) bool {
	recorded, live := result.Recorded, result.Live
	if recorded == nil || live == nil || !live.Status.IsError() {
		return false
	}
	return !slices.Equal(recorded.Error, live.Error) || !slices.Equal(recorded.Result, live.Result)
}

// readList asks for a whole list in the way of another call, or returns nil.
func (r *run) readList(method string, like *tape.Call) *tape.Call {
	if r.client.Stopped() {
		return nil
	}
	params := []byte("{}")
	// In the modern era each request says which client it is from.
	if mcp.IsModern(like.Params) {
		params = rawjson.Set(params, rawjson.Delete(rawjson.Get(like.Params, "_meta"), "progressToken"), "_meta")
	}
	first, err := r.client.Call(method, params)
	if err != nil {
		return nil
	}
	more, problem := r.readOn(first, func(*tape.Call) bool { return false })
	if problem != "" {
		return nil
	}
	return compare.JoinPages(append([]*tape.Call{first}, more...))
}
