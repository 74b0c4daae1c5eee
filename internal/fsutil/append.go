package fsutil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrNotPlain means that lines added to a file would damage it. Its text follows the file's name.
var ErrNotPlain = errors.New("is gzipped or in UTF-16, so no line can be added to it")

// Append opens path for appending whole lines, and marks it in use. It waits for a replacement
// of the file to end. If the last line has no line end, as after a crash, Append adds one.
func Append(path string, mode fs.FileMode) (file *os.File, hadContent bool, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, false, err
	}
	file, err = openLocked(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, mode, lockToAppend)
	if err != nil {
		return nil, false, err
	}
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return file, false, nil
	}
	if startsWith(file, gzipMagic) || startsWith(file, "\xff\xfe") || startsWith(file, "\xfe\xff") {
		_ = file.Close()
		return nil, false, fmt.Errorf("%s %w", path, ErrNotPlain)
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		_, _ = file.WriteString("\n") // a failure shows at the next write
	}
	return file, true, nil
}
