// Package redact finds secrets in tapes and replaces each with [redacted:LABEL].
//
// It finds them by the name of their key, by their shape, and as the values of
// secret-named environment variables. A value of six or more characters that was
// hidden once stays hidden for the rest of its session. Every other byte is kept,
// and redacting twice changes nothing more.
package redact

import (
	"bytes"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcptape/mcptape/filter"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// Options add to the built-in rules, or make exceptions to them.
type Options struct {
	// Keys name more secrets; Keep names keys whose values are never touched.
	// Both ignore case, "-" and "_".
	Keys, Keep []string
	// Patterns match more secrets in text: the first group, if there is one.
	Patterns []*regexp.Regexp
	// Paths are jq paths into a call whose values are secrets.
	Paths []*filter.Expr
	// Secrets are known values, by label.
	Secrets map[string]string
	// Environ is as os.Environ returns it. Its secret-named values are secrets.
	Environ []string
	// OnSecret, if set, is called for each secret that is hidden.
	OnSecret func(label, value string)
}

// A Redactor hides the secrets in a stream of lines. It is not safe for concurrent use.
type Redactor struct {
	options    Options
	keys, keep map[string]bool
	given      []namedValue
	triggers   *triggers
	sessions   map[*tape.Session]*vault
	pairer     tape.Pairer // only for Paths
	scratch    []byte
}

type namedValue struct{ name, value string }

// New returns a Redactor.
func New(options Options) *Redactor {
	r := &Redactor{
		options:  options,
		keys:     nameSet(options.Keys),
		keep:     nameSet(options.Keep),
		triggers: &triggers{},
		sessions: map[*tape.Session]*vault{},
	}
	r.triggers.addBuiltIn()
	for _, key := range options.Keys {
		r.triggers.addName(key)
	}
	for name, value := range options.Secrets {
		r.given = append(r.given, namedValue{name, value})
	}
	slices.SortFunc(r.given, func(a, b namedValue) int { return strings.Compare(a.name, b.name) })
	for _, variable := range options.Environ {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= minTracked && r.classify([]byte(name)) >= secretName && !isKeyFile(value) {
			r.given = append(r.given, namedValue{name, value})
		}
	}
	return r
}

func (r *Redactor) vaultOf(session *tape.Session) *vault {
	v := r.sessions[session]
	if v == nil {
		v = &vault{triggers: r.triggers}
		for _, given := range r.given {
			v.remember(given.name, given.value, true)
		}
		r.sessions[session] = v
	}
	return v
}

// Line returns line with its secrets hidden, or line itself if it has none. It
// fails only if a path expression does; the other rules have then been applied.
func (r *Redactor) Line(line *tape.Line) (_ *tape.Line, err error) {
	if line.End != nil {
		defer delete(r.sessions, line.Session)
	}
	if len(r.options.Paths) > 0 {
		line, err = r.hidePaths(line)
	}
	v := r.vaultOf(line.Session)
	preview := v.previews[line.From]
	defer preview.reset()
	if line.Damage != nil {
		if clean := r.text(v, line.Raw); changed(clean, line.Raw) {
			return line.WithRaw(clean), err
		}
		return line, err
	}
	if line.Raw == nil && line.Msg != nil && line.HTTP == nil {
		// The recorder's hot path: no other field of such a line has outside text.
		clean := r.json(v, line.Msg, inMessage, preview.finish(line.Msg, r.triggers))
		if changed(clean, line.Msg) {
			line = tape.NewLine(line.Session, line.Time, line.From, clean)
		}
		return line, err
	}
	return r.wholeLine(v, line), err
}

func (r *Redactor) wholeLine(v *vault, line *tape.Line) *tape.Line {
	raw := line.Editable()
	clean := raw
	if line.Text != nil {
		if text := r.output(v, line.Text); changed(text, line.Text) {
			clean = withText(clean, text)
		}
	}
	clean = r.json(v, clean, inLine, nil)
	if !changed(clean, raw) {
		return line
	}
	edited := line.WithRaw(clean)
	if line.Raw == nil {
		edited.Raw = nil // still new, so that a Pairer labels it
	}
	return edited
}

func withText(raw, text []byte) []byte {
	if rawjson.Get(raw, "base64") != nil || !utf8.Valid(text) {
		encoded := rawjson.Quote(base64.StdEncoding.EncodeToString(text))
		return rawjson.Set(rawjson.Delete(raw, "text"), encoded, "base64")
	}
	return rawjson.Set(raw, rawjson.Quote(string(text)), "text")
}

// Remember makes value a secret of session, if it has six or more characters.
func (r *Redactor) Remember(session *tape.Session, label, value string) {
	if len(value) >= minTracked {
		r.hideWhole(r.vaultOf(session), label, []byte(value))
	}
}

// Text returns any text with its secrets hidden, those of session included.
func (r *Redactor) Text(session *tape.Session, text string) string {
	return string(r.text(r.vaultOf(session), []byte(text)))
}

// changed reports whether clean is an edited copy of data, and not data itself.
func changed(clean, data []byte) bool {
	return len(clean) != len(data) || (len(data) > 0 && &clean[0] != &data[0])
}

// output cleans a line of stderr or stray stdout, where a key may span lines.
func (r *Redactor) output(v *vault, text []byte) []byte {
	body := bytes.TrimSpace(text)
	if v.inPrivateKey && len(body) > 0 && base64Chars.containsAll(body) {
		return []byte(r.hide(v, privateKeyLabel, string(body)))
	}
	v.inPrivateKey = opensPrivateKey(body)
	return r.text(v, text)
}

// opensPrivateKey reports whether the lines after this one are the body of a private key.
func opensPrivateKey(line []byte) bool {
	return bytes.Contains(line, []byte(privateKeyBegin)) &&
		bytes.HasSuffix(line, []byte(privateKeyMarker)) &&
		!bytes.Contains(line, []byte(privateKeyEnd))
}

// json cleans the valid JSON raw. P is its preview, or nil.
func (r *Redactor) json(v *vault, raw []byte, at place, p *preview) []byte {
	return r.untilClean(v, raw, func(raw []byte) []rawjson.Edit {
		edits := r.findInJSON(v, raw, position{place: at}, p)
		p = nil // a further pass is over edited bytes
		return edits
	})
}

func (r *Redactor) text(v *vault, text []byte) []byte {
	return r.untilClean(v, text, func(text []byte) []rawjson.Edit {
		return r.findInText(v, searchedText{bytes: text}, position{})
	})
}

// untilClean applies the edits that find returns, until there are none. One pass is not
// enough: a secret that was found late in data may also appear earlier in it, and a
// placeholder may split a word, so that another secret starts a word. Long data
// gets no further pass if neither can have happened.
func (r *Redactor) untilClean(v *vault, data []byte, find func([]byte) []rawjson.Edit) []byte {
	const long = 64 << 10
	for {
		known := v.values
		edits := find(data)
		if !slices.ContainsFunc(edits, replacesBytes) { // so each pass leaves fewer bytes to hide, and the passes end
			return data
		}
		noNewSecrets := v.values == known
		lastPass := len(data) >= long && noNewSecrets && len(r.options.Patterns) == 0 && !splitsWord(data, edits)
		data = rawjson.Apply(data, edits)
		if lastPass {
			return data
		}
	}
}

func replacesBytes(e rawjson.Edit) bool { return e.End > e.Start }

// splitsWord reports whether any edit ends in the middle of a word.
func splitsWord(data []byte, edits []rawjson.Edit) bool {
	return slices.ContainsFunc(edits, func(e rawjson.Edit) bool {
		return e.End < len(data) && urlSafeChars[data[e.End]]
	})
}

// hide returns the placeholder for a secret that was found under name.
func (r *Redactor) hide(v *vault, name, value string) string {
	label := v.remember(name, value, false)
	if r.options.OnSecret != nil {
		r.options.OnSecret(label, value)
	}
	return subst.Placeholder(label)
}
