package transport

import (
	"errors"
	"io"
	"os"
	"time"
)

// drainWait is how long a dead server's pipe is still read, if a runaway descendant holds it open.
const drainWait = 250 * time.Millisecond

// An output is a server's stdout or stderr. What the server wrote is read in
// full, however slowly. What a descendant writes after the server's death is not waited for.
type output struct {
	file *os.File
	// gone means that Read has learned of the server's death, and owed is what is left of the pipe's content then.
	gone bool
	owed int
}

// serverGone tells Read, also if it is waiting.
func (o *output) serverGone() { _ = o.file.SetReadDeadline(time.Now()) }

func (o *output) Read(p []byte) (int, error) {
	for {
		n, err := o.file.Read(p)
		o.owed -= n
		switch {
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return n, err
		case !o.gone:
			o.gone = true
			o.owed = unreadBytes(o.file)
		case o.owed <= 0:
			return 0, io.EOF
		}
		_ = o.file.SetReadDeadline(time.Now().Add(drainWait))
	}
}

func (o *output) Close() error { return o.file.Close() }

func isPlainFile(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
