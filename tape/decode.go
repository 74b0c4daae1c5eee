package tape

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
)

const (
	// Tapes compress 5 to 100 times; deflate's own limit is 1,032.
	maxExpansion   = 500
	alwaysUnpacked = 256 << 20
)

var errExpands = fmt.Errorf("the gzip data expands more than %d times; unpack it first if that is meant", maxExpansion)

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

// A boundedGzip unpacks gzip data, and fails if it expands too much.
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
