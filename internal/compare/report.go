package compare

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
)

// The limits of a report, which are in docs/check.md. A report says when it reaches one.
const (
	maxDetails   = 1000   // paths of one call
	maxDiffLines = 1000   // lines of one value
	maxSpanSize  = 10_000 // bytes of one changed span
)

// A Detail is a Change as a report shows it, with its secrets hidden.
type Detail struct {
	Path string          `json:"path"`
	Old  json.RawMessage `json:"old,omitempty"`
	New  json.RawMessage `json:"new,omitempty"`
	// Contract and Note say what a change in tools/list means for a client. A Note alone says why a value is wrong.
	Contract Impact `json:"contract,omitempty"`
	Note     string `json:"note,omitempty"`

	decoded *Detail // the texts in two base64 values
}

// Details prepares changes for a report. Hide redacts a text.
func Details(changes []Change, hide func(string) string) []Detail {
	details := make([]Detail, len(changes))
	for i, change := range changes {
		show := func(v any) []byte {
			if v == Absent {
				return nil
			}
			// Under its key, since that may be all that says it is a secret.
			key := change.Path.LastKey()
			return rawjson.Get([]byte(hide(string(rawjson.Encode(map[string]any{key: v})))), key)
		}
		details[i] = Detail{Old: show(change.Old), New: show(change.New), Path: hidePath(change.Path, hide).String()}
		details[i].decoded = details[i].decodeBase64(change.Path.LastKey(), hide)
		details[i].Contract, details[i].Note = Judge(change)
		details[i].Note = hide(cmp.Or(change.Why, details[i].Note))
	}
	return details
}

// hidePath hides the secrets in a path's keys and names, such as a token in a resource's URI.
func hidePath(path Path, hide func(string) string) Path {
	hidden := slices.Clone(path)
	for i, step := range path {
		switch step := step.(type) {
		case string:
			hidden[i] = hide(step)
		case Named:
			hidden[i] = Named{step.Key, hide(step.Value)}
		}
	}
	return hidden
}

// PrintDetails writes each path with its old and new value beneath.
func PrintDetails(out term.Screen, indent string, details []Detail) {
	printDetails(out, indent, indent+"  ", details)
}

// DiffBlock returns details as a diff block of Markdown. It keeps about size bytes of them, and says if there is more.
func DiffBlock(details []Detail, size int) string {
	var all strings.Builder
	printDetails(term.Screen{Writer: &all}, "", "", details)
	text := all.String()
	if len(text) > size {
		kept := term.Head(text, size)
		rest := term.Count(strings.Count(text[len(kept):], "\n"), "more line")
		text = fmt.Sprintf("%s…\n… and %s; --json has them all", kept, rest)
	}
	return term.CodeBlock("diff", text)
}

func printDetails(out term.Screen, indent, valueIndent string, details []Detail) {
	colors := map[byte]term.Color{'-': term.Red, '+': term.Green, ' ': term.Dim}
	for _, detail := range details[:min(len(details), maxDetails)] {
		if detail.Contract != "" {
			impact := out.Paint(impactColors[detail.Contract], string(detail.Contract))
			out.Line("%s%s: %s", indent, impact, term.Safe(detail.Note))
		}
		out.Line("%s%s", indent, out.Paint(term.Cyan, term.Safe(term.RevealKeys(detail.Path))))
		if detail.Contract == "" && detail.Note != "" {
			out.Line("%s  %s", indent, term.Safe(detail.Note))
		}
		for _, line := range detail.Lines() {
			out.Line("%s%s", valueIndent, out.Paint(colors[line[0]], line))
		}
	}
	if more := len(details) - maxDetails; more > 0 {
		out.Line("%s… and %s; --json has them all", indent, term.Count(more, "more path"))
	}
}

var impactColors = map[Impact]term.Color{Breaking: term.Red, Additive: term.Green, Wording: term.Yellow}

// Lines returns every change in the value, as lines that start with "-", "+" or a space and are safe to print.
func (d Detail) Lines() []string {
	if d.decoded != nil {
		return append([]string{"  decoded from base64:"}, d.decoded.Lines()...)
	}
	old, fresh := rawjson.String(d.Old), rawjson.String(d.New)
	bothAreTexts := rawjson.IsString(d.Old) && rawjson.IsString(d.New)
	hasManyLines := strings.Count(old, "\n")+strings.Count(fresh, "\n") > 2
	switch {
	case bytes.Equal(d.Old, d.New):
		return []string{"  " + term.Clip(string(d.New), maxValueWidth)}
	case hasManyLines && (bothAreTexts || d.Old == nil || d.New == nil):
		return lineDiff(linesOf(old), linesOf(fresh))
	case d.Old == nil:
		return []string{wholeLine("+ ", string(d.New))}
	case d.New == nil:
		return []string{wholeLine("- ", string(d.Old))}
	}
	if bothAreTexts {
		return spanDiff(old, fresh, quoted)
	}
	return spanDiff(string(d.Old), string(d.New), unquoted)
}

// decodeBase64 returns the detail with its values decoded, or nil unless each is the base64 of readable text.
func (d Detail) decodeBase64(key string, hide func(string) string) *Detail {
	const shortest = 12 // a shorter word may decode by chance
	isBinary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	decode := func(value []byte) (_ []byte, ok bool) {
		if value == nil {
			return nil, true
		}
		encoded := rawjson.String(value)
		if encoded == "" || (len(encoded) < shortest && key != "blob") {
			return nil, false
		}
		text, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || !utf8.Valid(text) || bytes.ContainsFunc(text, isBinary) {
			return nil, false
		}
		return rawjson.Quote(hide(string(text))), true
	}
	old, oldIsText := decode(d.Old)
	fresh, freshIsText := decode(d.New)
	if !oldIsText || !freshIsText || bytes.Equal(old, fresh) {
		return nil
	}
	return &Detail{Old: old, New: fresh}
}
