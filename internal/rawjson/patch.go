package rawjson

import (
	"maps"
	"slices"
)

// Patch returns JSON for v that keeps the bytes and key order of raw wherever
// the two agree.
func Patch(raw []byte, v any) []byte {
	if raw == nil {
		return Encode(v)
	}
	if encoded := Encode(v); Hash(raw) == Hash(encoded) {
		return raw
	}
	switch v := v.(type) {
	case map[string]any:
		if IsObject(raw) {
			return patchObject(raw, v)
		}
	case []any:
		return patchArray(Elements(raw), v)
	}
	return Encode(v)
}

// patchObject keeps the order of the old keys, and puts new ones last. Of duplicate keys it patches the last.
func patchObject(raw []byte, object map[string]any) []byte {
	raw = deleteFunc(raw, func(key string) bool {
		_, kept := object[key]
		return !kept
	})
	members := memberSpans(raw)
	last := make(map[string]memberSpan, len(members))
	for _, m := range members {
		last[m.key] = m
	}

	var edits []Edit
	end := len("{")
	for _, m := range members {
		if m == last[m.key] {
			edits = append(edits, Edit{m.valueStart, m.end, string(Patch(raw[m.valueStart:m.end], object[m.key]))})
		}
		end = m.end
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if _, isOld := last[key]; !isOld {
			member := slices.Concat(appendComma(nil, len(edits)), Quote(key), []byte(":"), Encode(object[key]))
			edits = append(edits, Edit{end, end, string(member)})
		}
	}
	return Apply(raw, edits)
}

// patchArray finds moved elements too, so that sorting a list keeps their bytes.
func patchArray(old [][]byte, array []any) []byte {
	byValue := make(map[uint64][]byte, len(old))
	for _, element := range slices.Backward(old) {
		byValue[Hash(element)] = element
	}
	out := []byte("[")
	for i, v := range array {
		hash := Hash(Encode(v))
		element, moved := byValue[hash]
		if i < len(old) && (!moved || Hash(old[i]) == hash) {
			element = old[i]
		}
		out = append(appendComma(out, i), Patch(element, v)...)
	}
	return append(out, ']')
}
