// Package placeholder spells and matches the text that stands for a hidden secret.
package placeholder

import (
	"bytes"
	"strings"
)

// Prefix starts every placeholder.
const Prefix = "[redacted:"

const maxLabel = 80

// For returns the placeholder with the given label.
func For(label string) string { return Prefix + label + "]" }

// Label turns a key or variable name into a label that needs no escaping anywhere.
func Label(name string) string {
	label := strings.Map(func(r rune) rune {
		if r < 0x80 && r != '#' && isLabelByte(byte(r)) {
			return r
		}
		return '_'
	}, strings.TrimLeft(name, "-"))
	if label == "" {
		return "value"
	}
	return label[:min(len(label), maxLabel-16)]
}

func isLabelByte(c byte) bool {
	return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '-' || c == '.' || c == '#'
}

// At returns the label and length of the placeholder that text starts with, if any.
func At[T string | []byte](text T) (label string, length int) {
	if len(text) < len(Prefix) || string(text[:len(Prefix)]) != Prefix {
		return "", 0
	}
	end := len(Prefix)
	for end < min(len(text), len(Prefix)+maxLabel) && isLabelByte(text[end]) {
		end++
	}
	if end == len(Prefix) || end == len(text) || text[end] != ']' {
		return "", 0
	}
	return string(text[len(Prefix):end]), end + 1
}

// In reports whether data may hold a placeholder.
func In(data []byte) bool { return bytes.Contains(data, []byte(Prefix)) }

// IsWhole reports whether text is one placeholder and nothing else.
func IsWhole(text string) bool {
	_, length := At(text)
	return length > 0 && length == len(text)
}

// Split returns the labels of the placeholders in text, and the literal text
// around them: always one more literal than labels.
func Split(text string) (literals, labels []string) {
	start := 0
	for pos := 0; ; {
		i := strings.Index(text[pos:], Prefix)
		if i < 0 {
			return append(literals, text[start:]), labels
		}
		pos += i
		label, length := At(text[pos:])
		if length == 0 {
			pos++
			continue
		}
		literals, labels = append(literals, text[start:pos]), append(labels, label)
		pos += length
		start = pos
	}
}

// Matches reports whether pattern has placeholders, and some non-empty value
// for each of them makes it equal to text.
func Matches(pattern, text string) bool { return Values(pattern, text) != nil }

// Values returns what each placeholder in pattern stands for in text, or nil if they do not match.
func Values(pattern, text string) (values []string) {
	literals, labels := Split(pattern)
	text, startsSo := strings.CutPrefix(text, literals[0])
	if len(labels) == 0 || !startsSo {
		return nil
	}
	text, endsSo := strings.CutSuffix(text, literals[len(labels)])
	for _, literal := range literals[1:len(labels)] {
		end := strings.Index(text[min(1, len(text)):], literal) + 1
		if end == 0 || text == "" {
			return nil
		}
		values, text = append(values, text[:end]), text[end+len(literal):]
	}
	if values = append(values, text); !endsSo || text == "" {
		return nil
	}
	// Inside a text, only a key runs over several lines; more lines are more text.
	for i, value := range values {
		if strings.Contains(value, "\n") && !IsWhole(pattern) && !strings.HasPrefix(value, "-----BEGIN ") && !strings.HasPrefix(labels[i], "private-key") {
			return nil
		}
	}
	return values
}

// Base returns a label without the #2 that tells a second value from the first.
func Base(label string) string {
	base, _, _ := strings.Cut(label, "#")
	return base
}
