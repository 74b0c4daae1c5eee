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
	ctx    context.Context
	cancel context.CancelCauseFunc

	mu             sync.Mutex
	running, awake bool
	limit          time.Duration
	// These are zero until the watcher first looks at a run.
	deadline    time.Time
	allowedHeap uint64
}

var watchers = sync.Pool{New: func() any {
	w := &watcher{}
	w.ctx, w.cancel = context.WithCancelCause(context.Background())
	return w
}}

func startWatching(limit time.Duration) *watcher {
	w := watchers.Get().(*watcher)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running, w.limit, w.deadline, w.allowedHeap = true, limit, time.Time{}, 0
	if !w.awake {
		w.awake = true
		time.AfterFunc(watchEvery, w.look)
	}
	return w
}

func (w *watcher) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running = false; w.ctx.Err() == nil {
		watchers.Put(w)
	}
}

func (w *watcher) look() {
	heap := heapSize()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.awake = w.running; !w.awake {
		return
	}
	switch late := time.Since(w.deadline); {
	case w.deadline.IsZero():
		w.deadline, w.allowedHeap = time.Now().Add(w.limit), heap+max(memoryLimit, 2*heap)
	case w.ctx.Err() != nil && (heap > w.allowedHeap+memoryLimit || late > time.Second) && OnRunaway != nil:
		OnRunaway(context.Cause(w.ctx))
	case heap > w.allowedHeap:
		w.cancel(errTooBig)
	case late > 0:
		w.cancel(errTooSlow)
	}
	time.AfterFunc(watchEvery, w.look)
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
