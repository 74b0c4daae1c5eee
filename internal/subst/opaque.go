package subst

import (
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// An opaquePair is a cursor or the like, as it was recorded and as it is live.
// The pairs form a list that copies of a Table share, newest first.
type opaquePair struct {
	kind           mcp.OpaqueValue
	recorded, live []byte
	earlier        *opaquePair
}

// AddOpaque notes the protocol's opaque values that both results hand out.
// Unlike other values, they are replaced only where the protocol puts them.
func (t *Table) AddOpaque(recordedResult, liveResult []byte) {
	for _, kind := range mcp.OpaqueValues {
		for _, path := range kind.ResultPaths() {
			recorded := rawjson.Get(recordedResult, path...)
			if recorded == nil {
				continue
			}
			if live := rawjson.Get(liveResult, path...); live != nil {
				t.opaque = &opaquePair{kind, recorded, live, t.opaque}
			}
		}
	}
}

// replaceOpaque sets in msg the live value for each opaque value in the recorded request.
func (t Table) replaceOpaque(msg, recorded []byte) []byte {
	params := rawjson.Get(recorded, "params")
	for _, kind := range mcp.OpaqueValues {
		for _, path := range kind.ParamPaths() {
			if live := t.liveValueOf(kind, rawjson.Get(params, path...)); live != nil {
				msg = rawjson.Set(msg, live, append([]string{"params"}, path...)...)
			}
		}
	}
	return msg
}

func (t Table) liveValueOf(kind mcp.OpaqueValue, recorded []byte) []byte {
	if recorded == nil {
		return nil
	}
	key := mcp.IDKey(recorded)
	for pair := t.opaque; pair != nil; pair = pair.earlier {
		if pair.kind == kind && mcp.IDKey(pair.recorded) == key {
			return pair.live
		}
	}
	return nil
}

// KeepOpaque returns a live answer with the opaque values of the recorded one, which later requests
// on the tape refer to. It goes by place, not by value: two live answers may hand out the same one.
func KeepOpaque(recorded, live []byte) []byte {
	for _, kind := range mcp.OpaqueValues {
		for _, inResult := range kind.ResultPaths() {
			path := append([]string{"result"}, inResult...)
			if value := rawjson.Get(recorded, path...); value != nil {
				live = rawjson.Replace(live, value, path...)
			}
		}
	}
	return live
}
