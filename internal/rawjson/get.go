package rawjson

import "iter"

// Get returns the value at a path of object keys, or nil if there is none.
// Of duplicate keys the last counts, as it does in JavaScript and Go.
func Get(raw []byte, path ...string) []byte {
	for _, want := range path {
		s := ScanEnvelope(raw)
		if s.Peek() != '{' {
			return nil
		}
		raw = nil
		s.Object(func(key []byte) {
			value := s.Value()
			if string(key) == want {
				raw = value
			}
		})
	}
	return raw
}

// GetString returns the text of the string at path, or "".
func GetString(raw []byte, path ...string) string { return String(Get(raw, path...)) }

// Members yields the keys and values of an object, and nothing for other values.
func Members(raw []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		s := ScanEnvelope(raw)
		more := true
		s.Object(func(key []byte) {
			value := s.Value()
			if more {
				more = value != nil && yield(string(key), value)
			}
		})
	}
}

// EachElement yields the elements of an array without holding them all, and nothing for other values.
func EachElement(raw []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := ScanEnvelope(raw)
		more := true
		s.Array(func() {
			value := s.Value()
			if more {
				more = value != nil && yield(value)
			}
		})
	}
}

// Elements returns the elements of an array, and nothing for other values.
func Elements(raw []byte) [][]byte {
	var elements [][]byte
	s := ScanEnvelope(raw)
	array := s.Array(func() { elements = append(elements, s.Value()) })
	if array == nil {
		return nil
	}
	return elements
}
