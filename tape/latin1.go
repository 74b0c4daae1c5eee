package tape

import (
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// A message may hold bytes that are not UTF-8, and a tape may not. A line with such
// bytes gets the field "latin1":true, which means that each character from U+0080 to
// U+00FF on the line stands for the byte with its number. The line holds no second
// copy of the message, so other programs can read and edit it like any other.
const latin1Key = "latin1"

// encodeLatin1 returns the JSON object raw as valid UTF-8, which is raw itself if it already is.
func encodeLatin1(raw []byte) []byte {
	if utf8.Valid(raw) || !isObject(raw) {
		return raw
	}
	encoded := make([]byte, 0, len(raw)+len(raw)/8)
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if size > 1 && r > unicode.MaxLatin1 {
			encoded = append(encoded, raw[:size]...)
			raw = raw[size:]
		} else {
			// A valid "é" also comes here, once for each of its two bytes.
			encoded = utf8.AppendRune(encoded, rune(raw[0]))
			raw = raw[1:]
		}
	}
	return rawjson.Set(encoded, []byte("true"), latin1Key)
}

// decodeLatin1 undoes encodeLatin1 on a line that has the field.
func decodeLatin1(raw []byte) []byte {
	raw = rawjson.Delete(raw, latin1Key)
	decoded := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r > unicode.MaxLatin1 {
			decoded = append(decoded, raw[:size]...)
		} else {
			decoded = append(decoded, byte(r))
		}
		raw = raw[size:]
	}
	return decoded
}

func isObject(raw []byte) bool {
	s := rawjson.ScanEnvelope(raw)
	return rawjson.IsObject(s.Value()) && s.End() == nil
}
