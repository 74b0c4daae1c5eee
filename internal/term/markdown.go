package term

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// maxCommentSize leaves a job some room for its own words in the 65,536 characters of a comment on GitHub.
	maxCommentSize = 60_000
	// minBlockSize is what a block gets, however many others there are.
	minBlockSize = 1000
)

// Comment returns a command's report as a comment for a pull request: as many of its sections as fit, and a note
// if those are not all. Sections is told how many bytes each block may have, and ends each section with a newline.
func Comment(command string, sections func(blockSize int) []string) string {
	all := sections(maxCommentSize)
	if whole := strings.Join(all, ""); len(whole) <= maxCommentSize {
		return whole
	}
	// Each block gets a share, so that a long one does not push out the others.
	all = sections(max(minBlockSize, maxCommentSize*3/4/len(all)))
	room := maxCommentSize
	end := slices.IndexFunc(all, func(section string) bool {
		room -= len(section)
		return room < 0
	})
	if end < 0 {
		return strings.Join(all, "")
	}
	const note = "\n**The rest did not fit into a comment.** Run `mcptape %s` without `--markdown` to see everything.\n"
	return strings.Join(all[:end], "") + fmt.Sprintf(note, command)
}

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
