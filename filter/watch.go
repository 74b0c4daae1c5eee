package filter

import (
	"context"
	"runtime/metrics"
	"sync"
	"time"
)

const watchEvery = time.Millisecond

// A watcher cancels a run that takes too much time or memory. It serves one run
// after another, because most take less time than setting a timer does.
type watcher struct {
	mu sync.Mutex
	// Each run has its own context, since a channel may not pass from one testing/synctest bubble to another.
	ctx       context.Context
	cancel    context.CancelCauseFunc
	running   bool
	scheduled bool // a timer will call check
	limit     time.Duration
	// These are zero until the watcher first checks a run.
	deadline    time.Time
	allowedHeap int
}

var watchers = sync.Pool{New: func() any { return &watcher{} }}

func startWatching(limit time.Duration) *watcher {
	w := watchers.Get().(*watcher)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ctx, w.cancel = context.WithCancelCause(context.Background())
	w.running = true
	w.limit = limit
	w.deadline = time.Time{}
	w.allowedHeap = 0
	if !w.scheduled {
		w.scheduled = true
		time.AfterFunc(watchEvery, w.check)
	}
	return w
}

func (w *watcher) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = false
	watchers.Put(w)
}

// check enforces the limits, and schedules itself again while a run is in progress.
func (w *watcher) check() {
	heap := heapSize()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.running {
		w.scheduled = false
		return
	}
	late := time.Since(w.deadline)
	cancelled := w.ctx.Err() != nil
	farPastLimit := heap > w.allowedHeap+memoryLimit || late > time.Second
	switch {
	case w.deadline.IsZero():
		w.deadline = time.Now().Add(w.limit)
		w.allowedHeap = heap + allowedGrowth(heap)
	case cancelled && farPastLimit && OnRunaway != nil:
		OnRunaway(context.Cause(w.ctx))
	case heap > w.allowedHeap:
		w.cancel(errTooBig)
	case late > 0:
		w.cancel(errTooSlow)
	}
	time.AfterFunc(watchEvery, w.check)
}

// allowedGrowth returns the bytes that a run may add to a heap. A large call needs more than the usual limit.
func allowedGrowth(heap int) int { return max(memoryLimit, 2*heap) }

func heapSize() int {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64())
}
