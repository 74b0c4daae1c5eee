package mcp

import (
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// IsPendingPoll reports whether a call is a tasks/get whose result asks the client to poll again.
func IsPendingPoll(method string, result []byte) bool {
	return method == GetTask && rawjson.GetString(result, "status") == "working"
}

// PollInterval returns how long a task of either era asks the client to wait between polls, or 0.
func PollInterval(task []byte) time.Duration {
	milliseconds, ok := rawjson.Int(rawjson.Get(task, "pollIntervalMs"))
	if !ok {
		milliseconds, _ = rawjson.Int(rawjson.Get(task, "pollInterval"))
	}
	return time.Duration(milliseconds) * time.Millisecond
}

// Replies remembers which of its tasks' questions a client has replied to. The zero value is ready to use.
type Replies struct {
	sent map[[2]string]bool // by task id and key
}

// Note takes the next request of a session.
func (r *Replies) Note(method string, params []byte) {
	if method != UpdateTask {
		return
	}
	if r.sent == nil {
		r.sent = map[[2]string]bool{}
	}
	task := rawjson.GetString(params, "taskId")
	for key := range rawjson.Members(rawjson.Get(params, "inputResponses")) {
		r.sent[[2]string{task, key}] = true
	}
}

// IsBehind reports whether a call is a poll that asks only what has been replied to.
// A server may acknowledge tasks/update before the task has taken the replies.
func (r *Replies) IsBehind(method string, params, result []byte) bool {
	if method != GetTask {
		return false
	}
	task := rawjson.GetString(params, "taskId")
	asks := false
	for key := range rawjson.Members(InputRequests(result)) {
		if !r.sent[[2]string{task, key}] {
			return false
		}
		asks = true
	}
	return asks
}

// Polls collapses a run of polls of one task into its last poll, because how
// often a client had to poll is chance. The zero value is ready to use.
type Polls[T any] struct {
	pending map[string]poll[T] // by task id
	replies Replies
}

type poll[T any] struct {
	item     T
	isBehind bool
}

// Add takes the next call of a session, with an item that stands for it. If the
// call repeats a pending poll, Add returns that earlier poll's item.
func (p *Polls[T]) Add(item T, method string, params, result []byte) (earlier T, repeats bool) {
	if method != GetTask && method != UpdateTask {
		return earlier, false
	}
	task := rawjson.GetString(params, "taskId")
	last, repeats := p.pending[task]
	if method == UpdateTask {
		p.replies.Note(method, params)
		if last.isBehind {
			delete(p.pending, task) // the task did ask again
		}
		return earlier, false
	}
	delete(p.pending, task)
	if isBehind := p.replies.IsBehind(method, params, result); isBehind || IsPendingPoll(method, result) {
		if p.pending == nil {
			p.pending = map[string]poll[T]{}
		}
		p.pending[task] = poll[T]{item, isBehind}
	}
	return last.item, repeats
}
