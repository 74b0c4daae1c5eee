package input

import (
	"bytes"
	"iter"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// Lines reads sources as lines: all of them, or an excerpt if the input has a selection.
func (in *Input) Lines(sources []Source, write func(*tape.Line) error) error {
	if in.Select != nil {
		excerpt := &Excerpt{Write: write}
		return in.Read(sources, excerpt.Handler())
	}
	return in.eachFile(sources, func(f *File) error { return f.Lines(write) })
}

// LinesOf turns messages back into lines. Adjacent parts from one line give one line, which holds only their messages.
func LinesOf(parts []tape.Part) iter.Seq[*tape.Line] {
	return func(yield func(*tape.Line) bool) {
		for start := 0; start < len(parts); {
			end := start + 1
			for end < len(parts) && parts[end].Line == parts[start].Line {
				end++
			}
			if !yield(lineWithParts(parts[start:end])) {
				return
			}
			start = end
		}
	}
}

// lineWithParts returns the line that parts came from, or a copy if a message was edited or removed.
func lineWithParts(parts []tape.Part) *tape.Line {
	line := parts[0].Line
	if line.Msg == nil || parts[0].Msg == nil {
		return line
	}
	isBatch := line.Msg[0] == '['
	if !isBatch {
		if bytes.Equal(parts[0].Msg, line.Msg) {
			return line
		}
		return line.WithMsg(parts[0].Msg)
	}
	messages := make([][]byte, len(parts))
	for i, part := range parts {
		messages[i] = part.Msg
	}
	if sameMessagesInAnyOrder(messages, rawjson.Elements(line.Msg)) {
		return line
	}
	return line.WithMsg(mcp.NewBatch(messages))
}

func sameMessagesInAnyOrder(a, b [][]byte) bool {
	a = slices.SortedFunc(slices.Values(a), bytes.Compare)
	b = slices.SortedFunc(slices.Values(b), bytes.Compare)
	return slices.EqualFunc(a, b, bytes.Equal)
}
