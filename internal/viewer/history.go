package viewer

import (
	"bytes"
	"context"
	"iter"
	"sync"
)

// A history holds a recording's first line and its latest lines, for any number of readers at their own pace.
type history struct {
	maxSize int

	mu      sync.Mutex
	changed sync.Cond
	header  []byte
	lines   [][]byte
	dropped int // how many lines came before lines[0]
	size    int
}

func newHistory(maxSize int) *history {
	h := &history{maxSize: maxSize}
	h.changed.L = &h.mu
	return h
}

// Write adds one line. It never waits for a reader.
func (h *history) Write(line []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lines = append(h.lines, bytes.Clone(line))
	h.size += len(line)
	if h.header == nil {
		h.header = h.lines[0]
	}
	for h.size > h.maxSize && len(h.lines) > 1 {
		h.size -= len(h.lines[0])
		h.lines[0] = nil
		h.lines = h.lines[1:]
		h.dropped++
	}
	h.changed.Broadcast()
	return len(line), nil
}

// follow yields the lines and waits for more. Once ctx ends, it yields those that are left and returns.
func (h *history) follow(ctx context.Context) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		stop := context.AfterFunc(ctx, h.wakeReaders)
		defer stop()
		for number := 0; ; {
			line, next, ok := h.waitForLine(ctx, number)
			if !ok || !yield(line) {
				return
			}
			number = next
		}
	}
}

// wakeReaders takes the lock, so that a reader that is about to wait cannot miss the signal.
func (h *history) wakeReaders() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.changed.Broadcast()
}

// waitForLine returns the line with that number, or the oldest one if it was dropped, and the number to ask for next.
func (h *history) waitForLine(ctx context.Context, number int) (line []byte, next int, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for number >= h.dropped+len(h.lines) {
		if ctx.Err() != nil {
			return nil, 0, false
		}
		h.changed.Wait()
	}
	if number == 0 {
		return h.header, 1, true
	}
	number = max(number, h.dropped)
	return h.lines[number-h.dropped], number + 1, true
}
