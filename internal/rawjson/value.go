package rawjson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// Decode returns the valid JSON raw as maps, slices, strings, booleans, nil and
// json.Number: the types that jq expressions work on.
func Decode(raw []byte) any {
	s := Scan(raw)
	return decode(&s)
}

func decode(s *Scanner) any {
	switch s.Peek() {
	case '{':
		object := map[string]any{}
		s.Object(func(key []byte) { object[string(key)] = decode(s) })
		return object
	case '[':
		array := []any{}
		s.Array(func() { array = append(array, decode(s)) })
		return array
	}
	switch raw := s.Value(); {
	case IsString(raw):
		return String(raw)
	case IsNumber(raw):
		return json.Number(raw)
	case len(raw) == 0 || raw[0] == 'n':
		return nil
	default:
		return raw[0] == 't'
	}
}

// Encode returns a decoded value or a jq result as compact JSON with sorted keys.
func Encode(v any) []byte { return appendValue(nil, v) }

// ScalarText returns a decoded string or number as text, and "" for any other value.
func ScalarText(v any) string {
	switch v := v.(type) {
	case string:
		return v
	case json.Number, int, float64, *big.Int:
		return string(Encode(v))
	}
	return ""
}

func appendValue(dst []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return append(dst, "null"...)
	case string:
		return AppendQuote(dst, v)
	case json.RawMessage:
		return append(dst, v...)
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return append(dst, "null"...)
		}
		number, _ := json.Marshal(v)
		return append(dst, number...)
	case []any:
		dst = append(dst, '[')
		for i, element := range v {
			dst = appendValue(appendComma(dst, i), element)
		}
		return append(dst, ']')
	case map[string]any:
		dst = append(dst, '{')
		for i, key := range slices.Sorted(maps.Keys(v)) {
			dst = appendComma(dst, i)
			dst = AppendQuote(dst, key)
			dst = append(dst, ':')
			dst = appendValue(dst, v[key])
		}
		return append(dst, '}')
	default: // bool, int, json.Number and *big.Int all print as JSON
		return fmt.Append(dst, v)
	}
}

func appendComma(dst []byte, index int) []byte {
	if index > 0 {
		return append(dst, ',')
	}
	return dst
}

// Marshal returns a struct, map or slice as encoding/json does, but leaves <, > and & alone.
// It panics on a type that JSON cannot hold.
func Marshal(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(out.Bytes())
}

// Compact returns the valid JSON raw without space between its tokens.
func Compact(raw []byte) []byte {
	var out bytes.Buffer
	if json.Compact(&out, raw) != nil {
		return raw
	}
	return out.Bytes()
}

// Int returns the JSON number raw as an integer.
func Int(raw []byte) (n int, ok bool) {
	n, err := strconv.Atoi(string(raw))
	if err != nil && IsNumber(raw) {
		f, err := strconv.ParseFloat(string(raw), 64)
		return int(f), err == nil && f == math.Trunc(f) && math.Abs(f) < 1<<53
	}
	return n, err == nil
}
