package redact

import (
	"bytes"
	"slices"
	"strings"
)

const maxName = 100

// findAssignment looks at the name around text[i], and returns its value if
// the name is secret: NAME=value, name: "value", --name value and the like. It
// also returns the end of the name.
func (r *Redactor) findAssignment(text []byte, i int) (found span, nameEnd int) {
	nameEnd = i + urlSafeChars.span(text[i:])
	pos := nameEnd + len(quoteAt(text[nameEnd:]))
	gap := spaces(text[pos:])
	pos += gap
	if pos == len(text) || (text[pos] != '=' && text[pos] != ':' && text[pos] != '>' && gap != 1) {
		return found, nameEnd
	}
	nameStart := i
	for nameStart > max(0, i-maxName) && urlSafeChars[text[nameStart-1]] {
		nameStart--
	}
	name := text[nameStart:nameEnd]
	if text[pos] == '>' {
		return r.findElement(text, nameStart, nameEnd), nameEnd
	}
	operator := text[pos:min(len(text), pos+3)]
	operator = operator[:len(operator)-len(bytes.TrimLeft(operator, ":=>"))]
	isFlag := len(operator) == 0 && bytes.HasPrefix(name, []byte("--"))
	if (!isFlag && !slices.Contains([]string{"=", ":", ":=", "=>"}, string(operator))) || r.classify(name) < secretName {
		return found, nameEnd
	}
	pos += len(operator)
	tight := gap == 0 && string(operator) == "=" && spaces(text[pos:]) == 0
	pos += spaces(text[pos:])
	start, end := valueAt(text[pos:], strings.ToLower(string(name)), tight, isFlag)
	// A value that repeats its name is a keyword argument or a constant: token=token.
	if end <= start || isReference(text[pos+start:pos+end]) || bytes.EqualFold(text[pos+start:pos+end], name) {
		return found, nameEnd
	}
	return span{pos + start, pos + end, string(name)}, nameEnd
}

// findElement finds the value of <password>value</password>.
func (r *Redactor) findElement(text []byte, nameStart, nameEnd int) (found span) {
	name, start := text[nameStart:nameEnd], nameEnd+1
	if nameStart == 0 || text[nameStart-1] != '<' || r.classify(name) < secretName {
		return found
	}
	value := upTo(text[start:], "<\n")
	if len(value) == 0 || isReference(value) || !bytes.HasPrefix(text[start+len(value):], []byte("</"+string(name))) {
		return found
	}
	return span{start, start + len(value), string(name)}
}

// valueAt finds the value that text starts with. Source code and prose also put
// words after "token =" and "password:", so there a bare value must look random.
func valueAt(text []byte, name string, tight, isFlag bool) (start, end int) {
	const longest = 16 << 10
	text = text[:min(len(text), longest)]
	if quote := quoteAt(text); quote != nil {
		return len(quote), len(quote) + quotedLength(text[len(quote):], quote)
	}
	if !tight && (strings.HasSuffix(name, "authorization") || strings.HasSuffix(name, "cookie")) {
		return headerValue(text)
	}
	value := bytes.TrimRight(upTo(text, " \t\r\n\"'`&,;<>\\"), ".:)]}")
	switch {
	case len(value) == 0 || value[0] == '-' || bytes.ContainsAny(value, "([{") || isCodeWord(value):
		return 0, 0
	case tight || (len(value) >= minTracked && looksRandom(value)) || (isFlag && len(value) >= 12):
		return 0, len(value)
	}
	return 0, 0
}

// headerValue finds the credentials in "Bearer abc" or "a=b; c=d".
func headerValue(text []byte) (start, end int) {
	line := bytes.TrimSpace(upTo(text, "\r\n\"'`\\"))
	first, rest, _ := bytes.Cut(line, []byte(" "))
	switch {
	case slices.Contains([]string{"bearer", "basic", "token", "apikey"}, strings.ToLower(string(first))):
		return len(first) + 1, len(first) + 1 + len(upTo(rest, " ,;"))
	case bytes.IndexByte(first, '=') > 0:
		return 0, len(line)
	case len(first) >= minTracked && looksRandom(first):
		return 0, len(first)
	}
	return 0, 0
}

func upTo(text []byte, stops string) []byte {
	if end := bytes.IndexAny(text, stops); end >= 0 {
		return text[:end]
	}
	return text
}

func spaces(text []byte) int { return blanks.span(text) }

var blanks, backslashes = charSet{' ': true, '\t': true}, charSet{'\\': true}

// quoteAt returns the quote that text starts with, with the backslashes that it
// has inside JSON that could not be parsed.
func quoteAt(text []byte) []byte {
	n := backslashes.span(text)
	if n < len(text) && (text[n] == '"' || text[n] == '\'') {
		return text[:n+1]
	}
	return nil
}

// quotedLength finds the closing quote. Text that was cut short has none.
func quotedLength(text, quote []byte) int {
	for i := 0; i < len(text); i++ {
		switch {
		case bytes.HasPrefix(text[i:], quote):
			return i
		case text[i] == '\n':
			return 0
		case text[i] == '\\':
			i++
		}
	}
	return len(upTo(text, " \t)"))
}

func looksRandom(value []byte) bool {
	return bytes.ContainsAny(bytes.TrimLeft(value, "*&!"), "0123456789!@#%^") && !isTypeName(value)
}

func isTypeName(value []byte) bool {
	base := strings.ToLower(strings.TrimRight(string(value), "0123456789"))
	return slices.Contains([]string{"uint", "float", "bytes", "sha", "base"}, base)
}

func isCodeWord(value []byte) bool {
	word := strings.ToLower(string(value))
	owner, _, dotted := strings.Cut(word, ".")
	if dotted {
		return len(owner) == 1 || slices.Contains(strings.Fields("self this process os config cfg settings args opts options env req request"), owner)
	}
	return slices.Contains(strings.Fields("true false null nil none undefined"), word)
}

// isReference reports whether a value only says where the secret comes from,
// as $TOKEN, {token} and %s do, or has been masked already.
func isReference(value []byte) bool {
	switch {
	case len(bytes.Trim(value, "*.…• ")) == 0, len(value) == 2 && value[0] == '%':
		return true
	case value[0] == '$':
		name := value[1:]
		return len(name) == 0 || name[0] == '{' || name[0] == '(' || (urlSafeChars.span(name) == len(name) && bytes.Equal(name, bytes.ToUpper(name)))
	}
	return (value[0] == '{' || value[0] == '<') && value[len(value)-1] == value[0]+2
}
