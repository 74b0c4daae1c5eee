package tape

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// A Bookmark finds a line or one of its messages again, so that a program can
// know all of a large tape without holding it.
type Bookmark struct {
	file     io.ReaderAt // or a copy of the line, if the file cannot give it back
	offset   int64
	size     int32
	number   int32
	checksum uint32
	index    int32 // of the message in a batch
}

// Mark returns a bookmark for part, whose line was read from the start of file.
// If file is nil, or does not hold the line verbatim, the bookmark keeps a copy.
func Mark(part Part, file io.ReaderAt) Bookmark {
	line := part.Line
	if line == nil {
		return Bookmark{}
	}
	raw := line.Bytes()
	mark := Bookmark{file: file, offset: line.offset, size: int32(len(raw)), number: int32(line.Number), checksum: crc32.ChecksumIEEE(raw)}
	for i, m := range line.messages {
		if len(part.Msg) > 0 && &m.Raw[0] == &part.Msg[0] {
			mark.index = int32(i)
		}
	}
	if file == nil || line.Raw == nil || line.offset < 0 {
		mark.file, mark.offset = bytes.NewReader(bytes.Clone(raw)), 0
	}
	return mark
}

// Load reads the marked part again. The zero Bookmark gives the zero Part.
func (b Bookmark) Load() (Part, error) {
	if b.file == nil {
		return Part{}, nil
	}
	raw := make([]byte, b.size)
	if n, _ := b.file.ReadAt(raw, b.offset); n < len(raw) || crc32.ChecksumIEEE(raw) != b.checksum {
		return Part{}, errors.New("the tape was changed while it was in use")
	}
	part := Part{Line: parseAt(int(b.number), raw)}
	if int(b.index) < len(part.Line.messages) {
		m := &part.Line.messages[b.index]
		part.Msg, part.Role = m.Raw, Role(m.Kind)
	}
	return part, nil
}

// A Shelved is a call whose payloads stay in its file until they are needed.
type Shelved struct {
	request, answer Bookmark
	session         *Session
	n, parent       int32
	status          int8 // in statuses
}

var statuses = []Status{NoAnswer, OK, Failed, ToolError, InputRequired, Cancelled, Open}

// Shelve returns what Load needs to rebuild call, all but its Related. File is as for Mark.
func Shelve(call *Call, file io.ReaderAt) Shelved {
	return Shelved{Mark(call.Request, file), Mark(call.Answer, file), call.Session, int32(call.N), int32(call.Parent), int8(max(0, slices.Index(statuses, call.Status)))}
}

// Load rebuilds the call.
func (s *Shelved) Load() (*Call, error) {
	var p Pairer
	var call *Call
	c := p.conversationOf(s.session)
	for _, mark := range []Bookmark{s.request, s.answer} {
		part, err := mark.Load()
		if err != nil {
			return nil, err
		}
		if part.Line == nil {
			continue
		}
		part.Line.Session = s.session
		if part.Role == Request || part.Role == Answer {
			m := mcp.Parse(part.Msg)
			call = p.addMessage(c, part.Line, &m).Call
		} else if part.Line.HTTP != nil {
			p.endExchange(c, part.Line)
		}
	}
	call.N, call.Parent, call.Status, call.ended = int(s.n), int(s.parent), statuses[s.status], true
	return call, nil
}
