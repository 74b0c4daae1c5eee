package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// errorText returns the words of an error in small letters, whichever way it came.
func errorText(call *tape.Call) string {
	var texts []string
	for _, raw := range [][]byte{call.Error, rawjson.Get(call.Result, "content")} {
		compare.Leaves(rawjson.Decode(raw), nil, func(_ compare.Path, leaf any) {
			texts = append(texts, rawjson.ScalarText(leaf))
		})
	}
	return strings.ToLower(strings.Join(texts, "\n"))
}

// says compiles its pattern when it is needed, to keep the program's start quick.
func says(text, pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }

// saysUnknown reports whether an error reads like "Unknown tool: x" or "Tool x not found".
func saysUnknown(call *tape.Call) bool {
	const (
		before = `(unknown|no such|unrecognized) (tool|prompt)`
		after  = `(tool|prompt) ([^\s:]+ )?(was |is )?(not found|does not exist|unknown)`
	)
	return hasCode(call, mcp.CodeMethodNotFound) || says(errorText(call), before+"|"+after)
}

// saysInvalid reports whether an error reads like that of a validator of arguments.
func saysInvalid(call *tape.Call) bool {
	const pattern = `invalid (arguments|params|parameters|input)|input validation|` +
		`validation errors? for call|validating "arguments"`
	return says(errorText(call), pattern)
}

func mentions(call *tape.Call, name string) bool {
	isWordBreak := func(r rune) bool { return strings.ContainsRune(" \n\t\"'`.,:;()[]{}/\\", r) }
	return slices.Contains(strings.FieldsFunc(errorText(call), isWordBreak), strings.ToLower(name))
}

func hasCode(call *tape.Call, code int) bool {
	given, _ := rawjson.Int(rawjson.Get(call.Error, "code"))
	return given == code
}
