//go:build !amd64 || purego

package rawjson

var hasVector = false

func vectorSkip([]byte) int { return 0 }

func vectorUnquote(_, _ []byte) (written, read int) { return 0, 0 }
