package rawjson

import "bytes"

// OpenText returns the value of text that is a JSON object or array.
func OpenText(text string) (value any, ok bool) {
	if !startsWithBracket(text) {
		return nil, false // without copying text
	}
	data := []byte(text)
	if !IsDocument(data) {
		return nil, false
	}
	return Decode(data), true
}

func startsWithBracket(text string) bool {
	for i := range len(text) {
		if c := text[i]; c > ' ' {
			return c == '{' || c == '['
		}
	}
	return false
}

// Open returns a copy of the decoded value v in which each string that holds
// JSON is replaced by its value, and reports whether there was any.
func Open(v any) (_ any, opened bool) {
	open := func(child any) any {
		child, openedChild := Open(child)
		opened = opened || openedChild
		return child
	}
	switch v := v.(type) {
	case string:
		if inner, ok := OpenText(v); ok {
			return open(inner), true
		}
	case []any:
		array := make([]any, len(v))
		for i, element := range v {
			array[i] = open(element)
		}
		return array, opened
	case map[string]any:
		object := make(map[string]any, len(v))
		for key, member := range v {
			object[key] = open(member)
		}
		return object, opened
	}
	return v, false
}

// Close undoes Open on an edited value: what was JSON text in original becomes
// text again, with its old bytes wherever it was not edited.
func Close(edited, original any) any {
	switch original := original.(type) {
	case string:
		_, isObject := edited.(map[string]any)
		_, isArray := edited.([]any)
		if inner, ok := OpenText(original); ok && (isObject || isArray) {
			return string(Patch(bytes.TrimSpace([]byte(original)), Close(edited, inner)))
		}
	case []any:
		if array, ok := edited.([]any); ok {
			return closeArray(array, original)
		}
	case map[string]any:
		if object, ok := edited.(map[string]any); ok {
			closed := make(map[string]any, len(object))
			for key, member := range object {
				closed[key] = Close(member, original[key])
			}
			return closed
		}
	}
	return edited
}

// closeArray is Close for an array. It looks elements up by value, so that one that only moved keeps its bytes.
func closeArray(edited, original []any) []any {
	untouched := map[uint64]any{}
	for _, element := range original {
		opened, _ := Open(element)
		untouched[Hash(Encode(opened))] = element
	}
	closed := make([]any, len(edited))
	for i, element := range edited {
		if was, ok := untouched[Hash(Encode(element))]; ok {
			closed[i] = was
		} else if i < len(original) {
			closed[i] = Close(element, original[i])
		} else {
			closed[i] = element
		}
	}
	return closed
}
