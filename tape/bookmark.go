package tape

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// longBatch is the most messages that a marked line keeps. Reading a longer batch
// again for each of its messages would take quadratic time.
const longBatch = 100

// A Bookmark finds a line or one of its messages again, so that a program can
// index a large tape without keeping it in memory.
type Bookmark struct {
	file     io.ReaderAt // or a copy of the line, if it cannot be read from the file again
	line     linePlace
	checksum uint32
	index    int32 // of the message in a batch
}

// A linePlace is where a line is in a file. Its size is 0 if there is no line.
type linePlace struct {
	offset       int64
	size, number int32
}

// Mark returns a bookmark for part, whose line was read from the start of file.
// If file is nil, or does not hold the line verbatim, the bookmark keeps a copy.
// Of a batch of over 100 messages, it keeps a line with only the marked one.
func Mark(part Part, file io.ReaderAt) Bookmark {
	if part.Line == nil {
		return Bookmark{}
	}
	raw, place, index := locatePart(part)
	if file == nil || place.offset < 0 {
		file = bytes.NewReader(bytes.Clone(raw))
		place.offset = 0
	}
	return Bookmark{file: file, line: place, checksum: crc32.ChecksumIEEE(raw), index: index}
}

// locatePart returns the line of a part, and which of its messages the part is.
// The offset is negative if the file does not hold the line verbatim.
func locatePart(part Part) (raw []byte, place linePlace, index int32) {
	line := part.Line
	if line == nil {
		return nil, linePlace{}, 0
	}
	if len(line.messages) > longBatch && len(part.Msg) > 0 {
		alone := *line
		alone.Raw = nil
		alone.Msg = part.Msg
		alone.messages = nil
		alone.label = nil
		line = &alone
	}
	raw = line.Bytes()
	place = linePlace{offset: line.offset, size: int32(len(raw)), number: int32(line.Number)}
	if line.Raw == nil {
		place.offset = -1
	}
	for i := range line.messages {
		if len(part.Msg) > 0 && &line.messages[i].Raw[0] == &part.Msg[0] {
			index = int32(i)
		}
	}
	return raw, place, index
}

// Load reads the marked part again. The zero Bookmark gives the zero Part.
func (b Bookmark) Load() (Part, error) {
	if b.file == nil {
		return Part{}, nil
	}
	raw := b.line.read(b.file)
	if crc32.ChecksumIEEE(raw) != b.checksum {
		return Part{}, errTapeChanged
	}
	return b.line.part(raw, b.index), nil
}

var errTapeChanged = errors.New("the tape was changed while it was in use")

// read returns as much of the line as the file has. The checksum shows if that is not all.
func (p linePlace) read(file io.ReaderAt) []byte {
	if p.size == 0 {
		return nil
	}
	raw := make([]byte, p.size)
	n, _ := file.ReadAt(raw, p.offset)
	return raw[:n]
}

func (p linePlace) part(raw []byte, index int32) Part {
	if p.size == 0 {
		return Part{}
	}
	part := Part{Line: parseAt(int(p.number), raw)}
	if int(index) < len(part.Line.messages) {
		m := &part.Line.messages[index]
		part.Msg = m.Raw
		part.Role = Role(m.Kind)
	}
	return part
}

// A Shelved is a call whose payloads stay in its file until they are needed.
type Shelved struct {
	// A program may hold millions, so this is smaller than two bookmarks.
	file            io.ReaderAt // or a copy of both lines; in an inBatch if either is a batch
	session         *Session
	request, answer linePlace
	checksum        uint32 // of both lines
	n, parent       int32
	status          int8 // an index into statuses
}

// inBatch adds to a file which messages of their lines a request and its answer are. Few calls need that.
type inBatch struct {
	io.ReaderAt
	request, answer int32
}

var statuses = []Status{NoAnswer, OK, Failed, ToolError, InputRequired, Cancelled, Open, Unsupported}

// Shelve returns what Load needs to rebuild call, except for its Related. File is as for Mark.
func Shelve(call *Call, file io.ReaderAt) Shelved {
	rawRequest, request, requestIndex := locatePart(call.Request)
	rawAnswer, answer, answerIndex := locatePart(call.Answer)
	if file == nil || request.offset < 0 || answer.offset < 0 {
		file = bytes.NewReader(slices.Concat(rawRequest, rawAnswer))
		request.offset = 0
		answer.offset = int64(len(rawRequest))
	}
	if requestIndex > 0 || answerIndex > 0 {
		file = inBatch{file, requestIndex, answerIndex}
	}
	return Shelved{
		file:     file,
		session:  call.Session,
		request:  request,
		answer:   answer,
		checksum: checksumOfBoth(rawRequest, rawAnswer),
		n:        int32(call.N),
		parent:   int32(call.Parent),
		status:   int8(max(0, slices.Index(statuses, call.Status))),
	}
}

func checksumOfBoth(request, answer []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(request), crc32.IEEETable, answer)
}

// Load rebuilds the call.
func (s *Shelved) Load() (*Call, error) {
	request, answer := s.request.read(s.file), s.answer.read(s.file)
	if checksumOfBoth(request, answer) != s.checksum {
		return nil, errTapeChanged
	}
	indexes, _ := s.file.(inBatch)
	var p Pairer
	var call *Call
	c := p.conversationOf(s.session)
	for _, part := range []Part{s.request.part(request, indexes.request), s.answer.part(answer, indexes.answer)} {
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
