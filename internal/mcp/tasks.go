package mcp

import "github.com/mcptape/mcptape/internal/rawjson"

// IsPendingPoll reports whether a call is a tasks/get whose result asks the client to poll again.
func IsPendingPoll(method string, result []byte) bool {
	return method == GetTask && rawjson.GetString(result, "status") == "working"
}

// Polls collapses a run of polls of one task into its last poll, because how
// often a client had to poll is chance. The zero value is ready to use.
type Polls[T any] struct {
	pending map[string]T // by task id
}

// Add takes the next call of a session, with an item that stands for it. If the
// call repeats a pending poll, Add returns that earlier poll's item.
func (p *Polls[T]) Add(item T, method string, params, result []byte) (earlier T, repeats bool) {
	if method != GetTask {
		return earlier, false
	}
	task := rawjson.GetString(params, "taskId")
	earlier, repeats = p.pending[task]
	delete(p.pending, task)
	if IsPendingPoll(method, result) {
		if p.pending == nil {
			p.pending = map[string]T{}
		}
		p.pending[task] = item
	}
	return earlier, repeats
}
