package tape

import (
	"bytes"
	"fmt"
	"io"
)

const (
	firstBlockSize = 16 << 10
	maxBlockSize   = 256 << 10
	blocksAhead    = 4
	shortLine      = 64 // bytes; a recorded line is longer
	linesAhead     = maxBlockSize / shortLine
)

var errLineTooLong = fmt.Errorf("the line is longer than the limit of %d MiB", MaxLineSize>>20)

// A block is a run of whole lines. Blocks are parsed in parallel and used in order.
type block struct {
	data   []byte // what is not parsed yet
	offset int64  // of data in the input, or -1 if the input was decoded
	err    error  // what ended the input after data

	parsed chan struct{}
	lines  []Line
	breaks int // how many line ends have been parsed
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

// parse makes Lines of the block's first physical lines. It leaves the rest to all, because a Line is
// large: a block of very short lines, as in a pretty-printed tape, would take hundreds of times its size.
func (b *block) parse() {
	defer close(b.parsed)
	b.lines = make([]Line, min(bytes.Count(b.data, []byte("\n"))+1, len(b.data)/shortLine+1, linesAhead))
	count := 0
	for count < len(b.lines) && b.parseNext(&b.lines[count]) {
		count++
	}
	b.lines = b.lines[:count]
}

// parseNext fills line from the next physical line that is not empty, and reports whether there was one.
func (b *block) parseNext(line *Line) bool {
	for physical := range bytes.Lines(b.data) {
		number, offset := b.breaks+1, b.offset
		b.data = b.data[len(physical):]
		if physical[len(physical)-1] == '\n' {
			b.breaks++
		}
		if b.offset >= 0 {
			b.offset += int64(len(physical))
		}
		if raw := bytes.TrimRight(physical, "\r\n"); len(raw) > 0 {
			line.Number = number
			line.offset = offset
			line.Damage = line.parse(raw[:len(raw):len(raw)])
			return true
		}
	}
	return false
}

// all yields the block's lines, with Number counting from 1 in the block.
func (b *block) all(yield func(*Line) bool) {
	<-b.parsed
	for i := range b.lines {
		if !yield(&b.lines[i]) {
			return
		}
	}
	for len(b.data) > 0 {
		line := new(Line)
		if !b.parseNext(line) || !yield(line) {
			return
		}
	}
}
