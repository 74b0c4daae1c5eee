package clientconfig

import (
	"bytes"
	"strings"
)

func leadingSpace(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

// lineEnd returns the line ending that the file uses.
func lineEnd(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// lineBefore returns the text from the start of offset's line up to offset.
func lineBefore(content []byte, offset int) string {
	return string(content[bytes.LastIndexByte(content[:offset], '\n')+1 : offset])
}

// endOfLine returns the offset at which offset's line ends.
func endOfLine(content []byte, offset int) int {
	if i := bytes.IndexAny(content[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(content)
}
