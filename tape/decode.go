package tape

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	gzipMagic = "\x1f\x8b"
	// bomSize is the length of the longest byte-order mark, that of UTF-8.
	bomSize = 3
	// Tapes compress 5 to 100 times; deflate's own limit is 1,032.
	maxExpansion   = 500
	alwaysUnpacked = 256 << 20
)

var errExpands = fmt.Errorf("the gzip data expands more than %d times; unpack it first if that is meant", maxExpansion)

// decode unpacks gzip and turns the bytes into text. It reports whether the
// text is the input verbatim, so that its lines can be read again by position.
func decode(in io.Reader) (text io.Reader, verbatim bool, err error) {
	buffered := bufio.NewReaderSize(in, 16)
	start, err := buffered.Peek(bomSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, false, err
	}
	gzipped := bytes.HasPrefix(start, []byte(gzipMagic))
	if gzipped {
		unpacked, err := newBoundedGzip(buffered)
		if err != nil {
			return nil, false, err
		}
		buffered = bufio.NewReaderSize(unpacked, 16)
		start, _ = buffered.Peek(bomSize) // gzip repeats an error at the next read
	}
	decoder, decoded := decodeStart(start)
	if bytes.Equal(decoded, start) {
		// A transform.Reader would double the CPU time of reading plain text.
		return buffered, !gzipped, nil
	}
	return transform.NewReader(buffered, decoder), false, nil
}

// decodeStart returns the decoder for text, and what it makes of the first bytes of
// some input. The decoder removes a byte-order mark, and converts UTF-16 that has
// one to UTF-8. It changes nothing else, not even invalid UTF-8.
func decodeStart(start []byte) (decoder transform.Transformer, decoded []byte) {
	decoder = unicode.BOMOverride(transform.Nop)
	decoded, _, _ = transform.Bytes(decoder, start) // this decoder never fails
	return decoder, decoded
}

// trimBOM removes the byte-order mark that cat leaves in the middle of joined tapes.
// The input is UTF-8 by then, so bytes that look like the mark of UTF-16 are kept.
func trimBOM(piece []byte) []byte {
	if len(piece) < bomSize {
		return piece
	}
	if _, decoded := decodeStart(piece[:bomSize]); len(decoded) == 0 {
		return piece[bomSize:]
	}
	return piece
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

// A boundedGzip unpacks gzip data, and fails if it expands too much.
type boundedGzip struct {
	unpacked countingReader
	packed   *countingReader
}

func newBoundedGzip(in io.Reader) (*boundedGzip, error) {
	packed := &countingReader{Reader: in}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return &boundedGzip{unpacked: countingReader{Reader: unpacked}, packed: packed}, nil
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
