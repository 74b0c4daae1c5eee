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
// index a large tape without keeping it in memory.
type Bookmark struct {
	file     io.ReaderAt // or a copy of the line, if it cannot be read from the file again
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
	mark := Bookmark{
		file:     file,
		offset:   line.offset,
		size:     int32(len(raw)),
		number:   int32(line.Number),
		checksum: crc32.ChecksumIEEE(raw),
	}
	for i, m := range line.messages {
		if len(part.Msg) > 0 && &m.Raw[0] == &part.Msg[0] {
			mark.index = int32(i)
		}
	}
	if file == nil || line.Raw == nil || line.offset < 0 {
		mark.file = bytes.NewReader(bytes.Clone(raw))
		mark.offset = 0
	}
	return mark
}

// Load reads the marked part again. The zero Bookmark gives the zero Part.
func (b Bookmark) Load() (Part, error) {
	if b.file == nil {
		return Part{}, nil
	}
	raw := make([]byte, b.size)
	n, _ := b.file.ReadAt(raw, b.offset)
	if n < len(raw) || crc32.ChecksumIEEE(raw) != b.checksum {
		return Part{}, errors.New("the tape was changed while it was in use")
	}
	part := Part{Line: parseAt(int(b.number), raw)}
	if int(b.index) < len(part.Line.messages) {
		m := &part.Line.messages[b.index]
		part.Msg = m.Raw
		part.Role = Role(m.Kind)
	}
	return part, nil
}

// A Shelved is a call whose payloads stay in its file until they are needed.
type Shelved struct {
	request, answer Bookmark
	session         *Session
	n, parent       int32
	status          int8 // an index into statuses
}

var statuses = []Status{NoAnswer, OK, Failed, ToolError, InputRequired, Cancelled, Open}

// Shelve returns what Load needs to rebuild call, except for its Related. File is as for Mark.
func Shelve(call *Call, file io.ReaderAt) Shelved {
	return Shelved{
		request: Mark(call.Request, file),
		answer:  Mark(call.Answer, file),
		session: call.Session,
		n:       int32(call.N),
		parent:  int32(call.Parent),
		status:  int8(max(0, slices.Index(statuses, call.Status))),
	}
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
	call.N = int(s.n)
	call.Parent = int(s.parent)
	call.Status = statuses[s.status]
	call.ended = true
	return call, nil
}
