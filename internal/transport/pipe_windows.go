package transport

import "os"

// unreadBytes is not needed here: the job object ends every descendant that could hold the pipe.
func unreadBytes(*os.File) int { return 0 }

// IsComplete reports whether nobody can add to input. Windows does not tell that of a pipe that has unread bytes.
func IsComplete(input *os.File) bool { return isPlainFile(input) }
