package diff

import (
	"bytes"
	"hash/maphash"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// An item is one call, with hashes that decide most comparisons without its payloads.
// A run may have millions, so it is small and has no pointer for the garbage collector to follow.
type item struct {
	request, answer uint64
	start, end      int64 // in microseconds, or else line numbers
	label           uint32
	n, session      int32
	// literal means that no directory was replaced to make the hashes.
	literal bool
	// shelved means that the run's shelf can load the call.
	shelved            bool
	handshake, dropped bool
}

func (it *item) sameHashes(other *item) bool {
	return it.request == other.request && it.answer == other.answer
}

var seed = maphash.MakeSeed()

func newItem(call *tape.Call, s *session) item {
	it := item{n: int32(call.N), session: s.index, handshake: mcp.IsHandshake(call.Method), literal: true}
	it.start, it.end = input.SpanOf(call)
	it.hash(trimmed(call), s)
	return it
}

// trimmed leaves out who the client is, which the report's header shows, and an answer that came too late to matter.
func trimmed(call *tape.Call) *tape.Call {
	if call.Method != mcp.Initialize && call.Status.IsAnswered() {
		return call
	}
	less := *call
	less.Params = rawjson.Delete(call.Params, "clientInfo")
	if !call.Status.IsAnswered() {
		less.Result, less.Error = nil, nil
	}
	return &less
}

func (it *item) hash(call *tape.Call, s *session) {
	label, params := call.Label, call.Params
	if cwd := input.Cwd(call.Session); len(cwd) > 1 {
		// Search for the folder's own name alone, since the separators before it may be escaped.
		step := []byte(cwd[strings.LastIndexAny(cwd, `/\`)+1:])
		if bytes.Contains(params, step) {
			label = s.portable.Text(label)
			params = s.portable.JSON(params)
			it.literal = false
		}
	}
	labelHash := maphash.String(seed, label)
	it.label = uint32(labelHash) // enough to align by, since it never decides that calls are equal
	it.request = labelHash + compare.NewRequest(params).Hash()
	it.answer = maphash.Comparable(seed, [3]uint64{
		maphash.Bytes(seed, call.Result),
		maphash.Bytes(seed, call.Error),
		maphash.String(seed, string(call.Status)),
	})
}
