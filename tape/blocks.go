package tape

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

const (
	firstBlockSize = 16 << 10
	maxBlockSize   = 256 << 10
	blocksAhead    = 4
	// Tapes compress 5 to 100 times; deflate's own limit is 1,032.
	maxExpansion   = 500
	alwaysUnpacked = 256 << 20
)

var (
	errLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineSize>>20)
	errExpands     = fmt.Errorf("the gzip data expands more than %d times; unpack it first if that is meant", maxExpansion)
)

// A block is a run of whole lines. Blocks are parsed in parallel and used in order.
type block struct {
	data   []byte
	offset int64 // of data in the input, or -1 if the input was decoded
	err    error // what ended the input after data

	parsed chan struct{}
	lines  []Line
	breaks int // how many line ends data has
}

// readBlocks sends the input as blocks, the last of which has an error.
func readBlocks(in io.Reader, blocks chan<- *block, stop <-chan struct{}) {
	in, verbatim, err := decode(in)
	var rest []byte
	var offset int64
	for size := firstBlockSize; ; size = min(2*size, maxBlockSize) {
		b := &block{offset: -1, parsed: make(chan struct{}), err: err}
		if err == nil {
			b.data, rest, b.err = readLines(in, rest, size)
		}
		if verbatim {
			b.offset = offset
			offset += int64(len(b.data))
		}
		go b.parse()
		select {
		case blocks <- b:
		case <-stop:
			return
		}
		if b.err != nil {
			return
		}
	}
}

// readLines reads until buf holds at least one whole line, and no longer, so
// that a live pipe is never kept waiting. It returns those lines and the rest.
func readLines(in io.Reader, buf []byte, size int) (lines, rest []byte, err error) {
	for {
		if cap(buf)-len(buf) < firstBlockSize/4 {
			buf = append(make([]byte, 0, min(max(size, 2*len(buf)), MaxLineSize+firstBlockSize)), buf...)
		}
		n, err := in.Read(buf[len(buf):min(cap(buf), len(buf)+maxBlockSize)])
		start := len(buf)
		buf = buf[:start+n]
		if first := bytes.IndexByte(buf[start:], '\n'); len(buf) > MaxLineSize && (first < 0 || start+first > MaxLineSize) {
			return nil, nil, errLineTooLong
		}
		if err != nil {
			return buf, nil, err
		}
		if last := bytes.LastIndexByte(buf[start:], '\n'); last >= 0 {
			return buf[:start+last+1], buf[start+last+1:], nil
		}
	}
}

// parse makes a Line of each physical line, with Number counting from 1 in the block.
func (b *block) parse() {
	defer close(b.parsed)
	b.breaks = bytes.Count(b.data, []byte("\n"))
	b.lines = make([]Line, 0, min(b.breaks+1, len(b.data)/64+1))
	offset, number := b.offset, 0
	for physical := range bytes.Lines(b.data) {
		number++
		if raw := bytes.TrimRight(physical, "\r\n"); len(raw) > 0 {
			b.lines = slices.Grow(b.lines, 1)[:len(b.lines)+1]
			line := &b.lines[len(b.lines)-1]
			line.Number, line.offset = number, offset
			line.Damage = line.parse(raw[:len(raw):len(raw)])
		}
		if offset >= 0 {
			offset += int64(len(physical))
		}
	}
}

// decode undoes gzip and UTF-16, and reports whether neither was needed.
func decode(in io.Reader) (_ io.Reader, verbatim bool, err error) {
	buffered := bufio.NewReaderSize(in, 16)
	start, err := buffered.Peek(2)
	switch {
	case errors.Is(err, io.EOF):
	case err != nil:
		return nil, false, err
	case string(start) == "\x1f\x8b":
		packed := &countingReader{Reader: buffered}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return nil, false, err
		}
		return decodeUTF16(bufio.NewReaderSize(&boundedGzip{countingReader{Reader: unpacked}, packed}, 16)), false, nil
	}
	in = decodeUTF16(buffered)
	return in, in == io.Reader(buffered), nil
}

func decodeUTF16(in *bufio.Reader) io.Reader {
	switch start, _ := in.Peek(2); string(start) {
	case "\xff\xfe", "{\x00", "[\x00":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Reader(in)
	case "\xfe\xff", "\x00{", "\x00[":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder().Reader(in)
	}
	return in
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

type boundedGzip struct {
	unpacked countingReader
	packed   *countingReader
}

func (g *boundedGzip) Read(p []byte) (int, error) {
	if g.unpacked.count > max(alwaysUnpacked, maxExpansion*g.packed.count) {
		return 0, errExpands
	}
	n, err := g.unpacked.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the gzip data ends too soon")
	}
	return n, err
}
