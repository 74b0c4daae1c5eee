package term

import "strings"

// CodeBlock returns text as a fenced block of Markdown, which nothing in the text can end.
func CodeBlock(language, text string) string {
	fence := strings.Repeat("`", max(3, longestBacktickRun(text)+1))
	return fence + language + "\n" + SafeLines(strings.TrimSuffix(text, "\n")) + "\n" + fence + "\n"
}

// InlineCode returns text as a code span of Markdown, on one line.
func InlineCode(text string) string {
	fence := strings.Repeat("`", longestBacktickRun(text)+1)
	if text == "" || strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence + Safe(text) + fence
}

func longestBacktickRun(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return longest
}
