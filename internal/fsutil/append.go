package fsutil

import (
	"io/fs"
	"os"
)

// Append opens path for appending whole lines, and marks it in use. If the last line
// has no line end, as after a crash, Append adds one.
func Append(path string, mode fs.FileMode) (file *os.File, hadContent bool, err error) {
	file, err = os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, mode)
	if err != nil {
		return nil, false, err
	}
	MarkInUse(file)
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return file, false, nil
	}
	var last [1]byte
	if _, err := file.ReadAt(last[:], info.Size()-1); err == nil && last[0] != '\n' {
		_, _ = file.WriteString("\n") // a failure shows at the next write
	}
	return file, true, nil
}
