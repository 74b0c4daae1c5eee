package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/transport"
)

var errInterrupted = errors.New("interrupted")

// untilStopped returns a context that SIGINT, SIGTERM or SIGHUP ends. A second signal kills.
func untilStopped() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, transport.StopSignals...)
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(errInterrupted)
	}()
	return ctx
}

// runAsFilter is for the commands that stream. In a live pipeline they outlast Ctrl-C,
// which the recorder before them got too, for long enough to read the end of the tape.
func runAsFilter(in *input.Input) {
	paceGC(12, 60)
	in.Interrupted = sync.OnceValue(func() <-chan struct{} {
		done, wait := make(chan struct{}), transport.Grace/2
		if in.Follow {
			wait = 0
		}
		context.AfterFunc(untilStopped(), func() { time.AfterFunc(wait, func() { close(done) }) })
		return done
	})
}

// paceGC lets garbage reach spareMB plus a percentage of the live heap, unless the user has set
// GOGC. Go's default, a percentage alone, collects a small heap too often and a large one too late.
func paceGC(spareMB, percent int) {
	if os.Getenv("GOGC") != "" {
		return
	}
	const smallestHeap = 4 << 20 // Go treats a smaller one as this
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(percent + int(100*uint64(spareMB<<20)/max(live[0].Value.Uint64(), smallestHeap)))
	if spareMB > 0 {
		// The next collection frees this pointer, and so calls us again.
		runtime.AddCleanup(new(*int), func(struct{}) { paceGC(spareMB, percent) }, struct{}{})
	}
}

// writeTo calls produce with stdout, or with a file that replaces path only if all goes well.
func writeTo(env *cli.Env, path string, produce func(io.Writer) error) error {
	if path == "" || path == input.Stdin {
		return produce(env.Data())
	}
	file, err := fsutil.Replace(path, 0o666)
	if err != nil {
		return err
	}
	defer file.Discard()
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err := produce(buffered); err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return file.Commit()
}

// checkRewritable refuses a tape whose recorder would go on writing to the file that was replaced.
func checkRewritable(source input.Source) error {
	if info, err := os.Stat(source.Path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file that can be rewritten", source.Name)
	}
	if source.Path != "" && fsutil.InUse(source.Path) {
		return fmt.Errorf("%s is still being recorded", source.Name)
	}
	return nil
}

func printJSON(out io.Writer, v any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// oneTape resolves the only TAPE that a command takes.
func oneTape(in *input.Input, args []string) (input.Source, error) {
	if len(args) > 1 {
		return input.Source{}, term.Hint(fmt.Errorf("one tape is expected, not %d", len(args)),
			"cat joins tapes, and <(cat A B) passes the result")
	}
	sources, err := in.Resolve(args)
	if err != nil {
		return input.Source{}, err
	}
	return sources[0], nil
}
