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

// replaceOpaque sets in msg the counterpart of each opaque value in original. A table puts
// live values into recorded requests, and its inverse puts recorded values into live answers.
func (t Table) replaceOpaque(msg, original []byte) []byte {
	field, pathsOf := "params", mcp.OpaqueValue.ParamPaths
	if t.inverted {
		field, pathsOf = "result", mcp.OpaqueValue.ResultPaths
	}
	payload := rawjson.Get(original, field)
	for _, kind := range mcp.OpaqueValues {
		for _, path := range pathsOf(kind) {
			if counterpart := t.counterpartOf(kind, rawjson.Get(payload, path...)); counterpart != nil {
				msg = rawjson.Set(msg, counterpart, append([]string{field}, path...)...)
			}
		}
	}
	return msg
}

func (t Table) counterpartOf(kind mcp.OpaqueValue, value []byte) []byte {
	if value == nil {
		return nil
	}
	key := mcp.IDKey(value)
	for pair := t.opaque; pair != nil; pair = pair.earlier {
		from, to := pair.recorded, pair.live
		if t.inverted {
			from, to = to, from
		}
		if pair.kind == kind && mcp.IDKey(from) == key {
			return to
		}
	}
	return nil
}
