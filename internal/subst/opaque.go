package subst

import (
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// AddOpaque notes the protocol's opaque values that both results hand out.
// Unlike other values, they are replaced only where the protocol puts them.
func (t *Table) AddOpaque(recordedResult, liveResult []byte) {
	t.AddQuestions(recordedResult, liveResult)
	for _, kind := range mcp.OpaqueValues {
		for _, path := range kind.ResultPaths() {
			recorded := handleAt(recordedResult, path)
			if recorded == nil {
				continue
			}
			if live := handleAt(liveResult, path); live != nil {
				t.opaque = t.opaque.with(pair{old: opaqueKey(kind, recorded), new: string(live)})
			}
		}
	}
}

// handleAt returns the opaque value at path, or nil. A null hands out nothing: it marks the last page.
func handleAt(raw []byte, path []string) []byte {
	value := rawjson.Get(raw, path...)
	if string(value) == "null" {
		return nil
	}
	return value
}

func opaqueKey(kind mcp.OpaqueValue, recorded []byte) string {
	return kind.ParamKey + " " + mcp.IDKey(recorded)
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
	liveKeys := map[string]string{}
	for recordedKey, liveKey := range t.liveKeysOf(params) {
		liveKeys[t.Text(recordedKey)] = liveKey // msg has the other replacements already, also in its keys
	}
	if len(liveKeys) == 0 {
		return msg
	}
	return rawjson.Replace(msg, renameKeys(rawjson.Get(msg, "params"), "inputResponses", liveKeys), "params")
}

func (t Table) liveValueOf(kind mcp.OpaqueValue, recorded []byte) []byte {
	if recorded == nil {
		return nil
	}
	if pairs := t.opaque.pairsOf(opaqueKey(kind, recorded)); pairs != nil {
		return []byte(pairs.new)
	}
	return nil
}

// KeepOpaque returns a live answer with the opaque values of the recorded one, which later requests
// on the tape refer to. It goes by place, not by value: two live answers may hand out the same one.
func KeepOpaque(recorded, live []byte) []byte {
	for _, kind := range mcp.OpaqueValues {
		for _, inResult := range kind.ResultPaths() {
			path := append([]string{"result"}, inResult...)
			if value := handleAt(recorded, path); value != nil && handleAt(live, path) != nil {
				live = rawjson.Replace(live, value, path...)
			}
		}
	}
	return live
}
