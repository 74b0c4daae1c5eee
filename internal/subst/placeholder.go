package subst

import (
	"bytes"
	"strings"
)

// PlaceholderPrefix starts every placeholder.
const PlaceholderPrefix = "[redacted:"

const maxLabel = 80

// Placeholder returns the placeholder with the given label.
func Placeholder(label string) string { return PlaceholderPrefix + label + "]" }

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

// PlaceholderAt returns the label and length of the placeholder that text starts with, if any.
func PlaceholderAt[T string | []byte](text T) (label string, length int) {
	if len(text) < len(PlaceholderPrefix) || string(text[:len(PlaceholderPrefix)]) != PlaceholderPrefix {
		return "", 0
	}
	end := len(PlaceholderPrefix)
	for end < min(len(text), len(PlaceholderPrefix)+maxLabel) && isLabelByte(text[end]) {
		end++
	}
	if end == len(PlaceholderPrefix) || end == len(text) || text[end] != ']' {
		return "", 0
	}
	return string(text[len(PlaceholderPrefix):end]), end + 1
}

// HasPlaceholder reports whether data may hold a placeholder.
func HasPlaceholder(data []byte) bool { return bytes.Contains(data, []byte(PlaceholderPrefix)) }

// IsPlaceholder reports whether text is one placeholder and nothing else.
func IsPlaceholder(text string) bool {
	_, length := PlaceholderAt(text)
	return length > 0 && length == len(text)
}

// SplitAtPlaceholders returns the labels of the placeholders in text, and the literal text
// around them: always one more literal than labels.
func SplitAtPlaceholders(text string) (literals, labels []string) {
	start := 0
	for pos := 0; ; {
		i := strings.Index(text[pos:], PlaceholderPrefix)
		if i < 0 {
			return append(literals, text[start:]), labels
		}
		pos += i
		label, length := PlaceholderAt(text[pos:])
		if length == 0 {
			pos++
			continue
		}
		literals = append(literals, text[start:pos])
		labels = append(labels, label)
		pos += length
		start = pos
	}
}

// Matches reports whether pattern has placeholders, and some non-empty value
// for each of them makes it equal to text.
func Matches(pattern, text string) bool { return HiddenValues(pattern, text) != nil }

// HiddenValues returns what each placeholder in pattern stands for in text, or nil if they do not match.
// The pattern may also have been cut short.
func HiddenValues(pattern, text string) []string {
	if start, missing, isCut := SplitCut(pattern); isCut && !LooksCut(text) {
		if kept, ok := withoutLast(text, missing); ok {
			return valuesBetweenLiterals(start, kept)
		}
	}
	return valuesBetweenLiterals(pattern, text)
}

func valuesBetweenLiterals(pattern, text string) (values []string) {
	literals, labels := SplitAtPlaceholders(pattern)
	text, hasPrefix := strings.CutPrefix(text, literals[0])
	if len(labels) == 0 || !hasPrefix {
		return nil
	}
	text, hasSuffix := strings.CutSuffix(text, literals[len(labels)])
	for _, literal := range literals[1:len(labels)] {
		end := strings.Index(text[min(1, len(text)):], literal) + 1
		if end == 0 || text == "" {
			return nil
		}
		values = append(values, text[:end])
		text = text[end+len(literal):]
	}
	if !hasSuffix || text == "" {
		return nil
	}
	values = append(values, text)
	// Inside a text, a placeholder stands for part of one line, unless it hides a private key.
	for i, value := range values {
		isPrivateKey := strings.HasPrefix(value, "-----BEGIN ") || strings.HasPrefix(labels[i], "private-key")
		if strings.Contains(value, "\n") && !IsPlaceholder(pattern) && !isPrivateKey {
			return nil
		}
	}
	return values
}

// BaseLabel returns a label without the #2 that tells a second value from the first.
func BaseLabel(label string) string {
	base, _, _ := strings.Cut(label, "#")
	return base
}
