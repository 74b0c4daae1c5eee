package tape

import (
	"bytes"
	"fmt"
	"io"
	"slices"
)

const (
	firstBlockSize = 16 << 10
	maxBlockSize   = 256 << 10
	blocksAhead    = 4
)

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineSize>>20)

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
			capacity := min(max(size, 2*len(buf)), MaxLineSize+firstBlockSize)
			buf = append(make([]byte, 0, capacity), buf...)
		}
		start := len(buf)
		n, err := in.Read(buf[start:min(cap(buf), start+maxBlockSize)])
		buf = buf[:start+n]
		firstLineSize := len(buf)
		if first := bytes.IndexByte(buf[start:], '\n'); first >= 0 {
			firstLineSize = start + first
		}
		if firstLineSize > MaxLineSize {
			return nil, nil, errLineTooLong
		}
		if err != nil {
			return buf, nil, err
		}
		if last := bytes.LastIndexByte(buf[start:], '\n'); last >= 0 {
			end := start + last + 1
			return buf[:end], buf[end:], nil
		}
	}
}

// parse makes a Line of each physical line, with Number counting from 1 in the block.
func (b *block) parse() {
	defer close(b.parsed)
	b.breaks = bytes.Count(b.data, []byte("\n"))
	b.lines = make([]Line, 0, min(b.breaks+1, len(b.data)/64+1))
	offset := b.offset
	number := 0
	for physical := range bytes.Lines(b.data) {
		number++
		if raw := bytes.TrimRight(physical, "\r\n"); len(raw) > 0 {
			b.lines = slices.Grow(b.lines, 1)[:len(b.lines)+1]
			line := &b.lines[len(b.lines)-1]
			line.Number = number
			line.offset = offset
			line.Damage = line.parse(raw[:len(raw):len(raw)])
		}
		if offset >= 0 {
			offset += int64(len(physical))
		}
	}
}
