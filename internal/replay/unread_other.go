//go:build !unix

package replay

import "io"

// Unread returns a channel that is never closed: on this system only a write shows that a pipe's reader has gone.
func Unread(io.Writer) <-chan struct{} { return nil }
