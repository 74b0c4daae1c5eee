package subst

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// mcp-blackbox shortens a long string to "start…[N more chars]", counted in UTF-16 units.
const cutOpening, cutClosing = "…[", " more chars]"

// SplitCut returns the start of such a text, and N.
func SplitCut(text string) (start string, missing int, ok bool) {
	rest, ok := strings.CutSuffix(text, cutClosing)
	if !ok {
		return "", 0, false
	}
	end := strings.LastIndex(rest, cutOpening)
	if end < 0 {
		return "", 0, false
	}
	missing, err := strconv.Atoi(rest[end+len(cutOpening):])
	return rest[:end], missing, err == nil
}

// LooksCut reports whether text ends as one that mcp-blackbox cut short does.
func LooksCut(text string) bool {
	_, _, ok := SplitCut(text)
	return ok
}

// IsCutFrom reports whether recorded is what mcp-blackbox would have kept of text.
func IsCutFrom(recorded, text string) bool {
	start, missing, isCut := SplitCut(recorded)
	if !isCut {
		return false
	}
	kept, ok := withoutLast(text, missing)
	return ok && kept == start
}

// withoutLast returns text without its last UTF-16 units, if it has that many.
func withoutLast(text string, units int) (_ string, ok bool) {
	for units > 0 && text != "" {
		r, size := utf8.DecodeLastRuneInString(text)
		units -= utf16.RuneLen(r)
		text = text[:len(text)-size]
	}
	return text, units == 0
}

// MayBeCut reports whether raw may hold a string that looks cut.
func MayBeCut(raw []byte) bool { return bytes.Contains(raw, []byte(cutClosing)) }

// CountCut returns how many keys and strings in raw look cut. Only a line's Cut field says that they are.
func CountCut(raw []byte) int {
	if !MayBeCut(raw) {
		return 0
	}
	count := 0
	editScalars(raw, func(s scalar) []rawjson.Edit {
		if LooksCut(string(s.text)) {
			count++
		}
		return nil
	})
	return count
}
