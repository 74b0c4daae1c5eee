package redact

import (
	"bytes"
	"slices"
	"strings"
)

const maxName = 100

var (
	assignmentOperators = []string{"=", ":", ":=", "=>"}
	// In source code, a value is one of these words, or a field of one of these objects.
	codeLiterals = strings.Fields("true false null nil none undefined")
	codeObjects  = strings.Fields("self this process os config cfg settings args opts options env req request")
)

// findAssignment looks at the name around text[i], and returns its value if
// the name is secret: NAME=value, name: "value", --name value and the like. It
// also returns the end of the name.
func (r *Redactor) findAssignment(text []byte, i int) (found span, nameEnd int) {
	nameEnd = i + urlSafeChars.span(text[i:])
	pos := nameEnd + len(quoteAt(text[nameEnd:]))
	gap := spaces(text[pos:])
	pos += gap
	if pos == len(text) {
		return span{}, nameEnd
	}
	hasOperator := text[pos] == '=' || text[pos] == ':' || text[pos] == '>'
	if !hasOperator && gap != 1 {
		return span{}, nameEnd
	}
	nameStart := i
	for nameStart > max(0, i-maxName) && urlSafeChars[text[nameStart-1]] {
		nameStart--
	}
	if text[pos] == '>' {
		return r.findElement(text, nameStart, nameEnd), nameEnd
	}
	return r.findAssignedValue(text, text[nameStart:nameEnd], pos, gap > 0), nameEnd
}

// findAssignedValue finds the value of a secret name. The operator, or the value
// of a flag, starts at text[pos]. Spaced says that there is space before it.
func (r *Redactor) findAssignedValue(text, name []byte, pos int, spaced bool) span {
	operator := operatorAt(text[pos:])
	isFlag := len(operator) == 0 && bytes.HasPrefix(name, []byte("--"))
	assigns := isFlag || slices.Contains(assignmentOperators, string(operator))
	if !assigns || r.classify(name) < secretName {
		return span{}
	}
	pos += len(operator)
	gap := spaces(text[pos:])
	pos += gap
	tight := !spaced && string(operator) == "=" && gap == 0 // NAME=value, as in a shell
	start, end := valueAt(text[pos:], strings.ToLower(string(name)), tight, isFlag)
	if end <= start {
		return span{}
	}
	value := text[pos+start : pos+end]
	// A value that repeats its name is a keyword argument or a constant: token=token.
	if isReference(value) || bytes.EqualFold(value, name) {
		return span{}
	}
	return span{pos + start, pos + end, string(name)}
}

// operatorAt returns the run of up to three operator characters that text starts with.
func operatorAt(text []byte) []byte {
	return operatorChars.leading(text[:min(len(text), 3)])
}

// findElement finds the value of <password>value</password>.
func (r *Redactor) findElement(text []byte, nameStart, nameEnd int) (found span) {
	name := text[nameStart:nameEnd]
	start := nameEnd + 1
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
	case tight, len(value) >= minTracked && looksRandom(value), isFlag && len(value) >= 12:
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
		start = len(first) + 1
		return start, start + len(upTo(rest, " ,;"))
	case bytes.IndexByte(first, '=') > 0:
		return 0, len(line)
	case len(first) >= minTracked && looksRandom(first):
		return 0, len(first)
	}
	return 0, 0
}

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
		return len(owner) == 1 || slices.Contains(codeObjects, owner)
	}
	return slices.Contains(codeLiterals, word)
}

// isReference reports whether a value only says where the secret comes from,
// as $TOKEN, {token} and %s do, or has been masked already.
func isReference(value []byte) bool {
	if len(bytes.Trim(value, "*.…• ")) == 0 {
		return true
	}
	switch value[0] {
	case '%':
		return len(value) == 2
	case '{':
		return value[len(value)-1] == '}'
	case '<':
		return value[len(value)-1] == '>'
	case '$':
		name := value[1:]
		if len(name) == 0 || name[0] == '{' || name[0] == '(' {
			return true
		}
		return urlSafeChars.containsAll(name) && isUpper(name)
	}
	return false
}
