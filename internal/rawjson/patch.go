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

func patchObject(raw []byte, object map[string]any) []byte {
	for key := range Members(raw) {
		if _, kept := object[key]; !kept {
			raw = Delete(raw, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		raw = Set(raw, Patch(Get(raw, key), object[key]), key)
	}
	return raw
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
