package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/mcptape/mcptape/internal/cli"
	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/report"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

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

// replaceFile starts to replace path. After an interruption the new content
// may be incomplete, so it can still make a new file, but replaces none.
func replaceFile(path string) (*fsutil.Replacement, error) {
	file, err := fsutil.Replace(path, 0o666)
	if err != nil {
		return nil, err
	}
	file.LastCheck = func() error {
		if err := interruption(); err != nil && file.HasOld() {
			return fmt.Errorf("%w; %s is kept as it was", err, path)
		}
		return nil
	}
	return file, nil
}

// rewriteFile is replaceFile for a tape that is edited in place.
func rewriteFile(source input.Source) (*fsutil.Replacement, error) {
	if fsutil.IsStream(source.Path) {
		return nil, fmt.Errorf("%s is not a file that can be rewritten", source.Name)
	}
	return replaceFile(source.Path)
}

// checkReplaceable says why writeTo would fail, for a command that works for long before it writes.
func checkReplaceable(path string) error {
	if path == "" || path == input.Stdin || fsutil.IsStream(path) {
		return nil
	}
	file, err := replaceFile(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	return file.Start()
}

// writeTo calls produce with stdout, or with a file that replaces path only if all goes well.
func writeTo(env *cli.Env, path string, produce func(io.Writer) error) error {
	if path == "" || path == input.Stdin {
		return produce(env.Data())
	}
	file, err := replaceFile(path)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := file.Start(); err != nil {
		return err
	}
	if err := produce(file); err != nil {
		return err
	}
	if err := file.LastCheck(); err != nil {
		return err // before the wait for the disk
	}
	finishDespiteSignal()
	return file.Commit()
}

// writeTape writes the lines that produce gives, as they are or in the stable form.
func writeTape(out io.Writer, stable bool, produce func(write func(*tape.Line) error) error) error {
	write := tape.NewWriter(out).Write
	if !stable {
		return produce(write)
	}
	steady := report.NewStable(write)
	if err := produce(steady.Write); err != nil {
		return err
	}
	return steady.Close()
}

func printJSON(out io.Writer, v any) error {
	encoder := json.NewEncoder(report.UTF8Writer(out))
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
