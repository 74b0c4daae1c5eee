package input

import (
	"bytes"
	"iter"
	"slices"
	"strings"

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
func LinesOf(parts []tape.Part) iter.Seq[*tape.Line] { return new(lineMaker).linesOf(parts) }

// A lineMaker remembers the last batch that it met, so that cutting a batch into many lines reads it only once.
type lineMaker struct {
	batch    *tape.Line
	messages [][]byte   // of batch, sorted
	empty    *tape.Line // batch without its messages and their labels, once it is needed
	// relabels means that an edit has renamed a call, so the label of an answer may be out of date.
	relabels bool
}

func (m *lineMaker) linesOf(parts []tape.Part) iter.Seq[*tape.Line] {
	return func(yield func(*tape.Line) bool) {
		for start := 0; start < len(parts); {
			end := start + 1
			for end < len(parts) && parts[end].Line == parts[start].Line {
				end++
			}
			line := m.lineWith(parts[start:end])
			if m.relabels {
				line = relabelled(line, parts[start:end])
			}
			if !yield(line) {
				return
			}
			start = end
		}
	}
}

// lineWith returns the line that parts came from, or a copy if a message was edited or removed.
func (m *lineMaker) lineWith(parts []tape.Part) *tape.Line {
	line := parts[0].Line
	switch {
	case line.Msg == nil || parts[0].Msg == nil:
		return line
	case line.Msg[0] == '[':
		return m.batchWith(parts)
	case bytes.Equal(parts[0].Msg, line.Msg):
		return line
	}
	return line.WithMsg(parts[0].Msg)
}

func (m *lineMaker) batchWith(parts []tape.Part) *tape.Line {
	line := parts[0].Line
	if m.batch != line {
		*m = lineMaker{batch: line, messages: sortedMessages(line.Msg), relabels: m.relabels}
	}
	messages := make([][]byte, len(parts))
	for i, part := range parts {
		messages[i] = part.Msg
	}
	if slices.EqualFunc(m.messages, slices.SortedFunc(slices.Values(messages), bytes.Compare), bytes.Equal) {
		return line
	}
	if m.empty == nil {
		m.empty = withLabel(line, "").WithMsg([]byte("[]"))
	}
	return withLabel(m.empty, labelOf(parts)).WithMsg(mcp.NewBatch(messages))
}

func sortedMessages(batch []byte) [][]byte {
	messages, _ := mcp.Split(batch)
	sorted := make([][]byte, len(messages))
	for i, m := range messages {
		sorted[i] = m.Raw
	}
	slices.SortFunc(sorted, bytes.Compare)
	return sorted
}

// withLabel replaces the label of line, if it has one.
func withLabel(line *tape.Line, label string) *tape.Line {
	return line.WithRaw(rawjson.Replace(line.Editable(), rawjson.Quote(rawjson.ReplaceSurrogates(label)), "label"))
}

// relabelled gives a line of answers the labels that their calls have now.
func relabelled(line *tape.Line, parts []tape.Part) *tape.Line {
	isAnswer := func(part tape.Part) bool { return part.Role == tape.Answer && part.Call.Label != "" }
	if !slices.ContainsFunc(parts, isAnswer) {
		return line
	}
	return withLabel(line, labelOf(parts))
}

// labelOf returns the label of a batch of parts.
func labelOf(parts []tape.Part) string {
	var labels []string
	for _, part := range parts {
		m := mcp.Parse(part.Msg)
		label := m.Label()
		if part.Role == tape.Answer {
			label = part.Call.Label
		}
		if label != "" {
			labels = append(labels, label)
		}
	}
	return strings.Join(labels, ", ")
}
