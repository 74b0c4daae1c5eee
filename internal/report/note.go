package report

import (
	"fmt"

	"github.com/mcptape/mcptape/tape"
)

// A Note is what a timeline says of a line without a message. It has no Label if there is nothing to say.
type Note struct {
	Label, Text string
	Unusual     bool
}

// NoteOn describes a line that has no message.
func NoteOn(line *tape.Line) Note {
	isHTTPResponse := line.HTTP != nil && line.From == tape.Server
	switch {
	case line.End != nil:
		return noteOnEnd(line)
	case line.Omitted != "":
		return Note{Label: "left out", Text: line.Omitted, Unusual: true}
	case isHTTPResponse && (line.Text != nil || line.HTTP.Status >= 400):
		return Note{Label: fmt.Sprintf("HTTP %d", line.HTTP.Status), Text: string(line.Text), Unusual: true}
	case line.Text != nil:
		return Note{Label: noteLabel(line.From), Text: string(line.Text), Unusual: line.From != tape.Stderr}
	}
	return Note{}
}

func noteOnEnd(line *tape.Line) Note {
	if header := line.Session.Header; header != nil && header.Transport == "http" {
		return Note{} // the session ended, but no server exited
	}
	isClean := *line.End == tape.End{}
	return Note{Label: "end", Text: "the server " + line.End.Describe(), Unusual: !isClean}
}

// noteLabel names the stream that a line of text came from.
func noteLabel(from tape.Side) string {
	switch from {
	case tape.Stderr:
		return "stderr"
	case tape.Server:
		return "stdout"
	case tape.Client:
		return "client"
	}
	return ""
}
