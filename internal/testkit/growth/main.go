// Command growth runs mcptape on inputs of size N and 10 N, and fails if its cost grows faster than the input:
// see docs/performance.md. It expects mcptape in its own folder, and Linux.
package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/measure"
)

// The targets, for ten times the input.
const (
	maxCPURatio    = 15
	maxMemoryRatio = 10
	// flatMB is how much flat memory may grow. Two equal runs can differ by a few megabytes.
	flatMB = 5
)

func main() {
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		serveStdio()
		return
	}
	only := flag.String("only", "", `run only the rows that match this regular expression, such as "^calls: diff"`)
	limit := flag.Duration("limit", 5*time.Minute, "stop a run after this much CPU time")
	scale := flag.Float64("scale", 1, "multiply each N by this")
	flag.Parse()
	pattern := measure.Must(regexp.Compile(*only))

	const format = "%7v  %7s %7s %6s  %7s %7s %6s  %-4s  %s\n"
	fmt.Printf(format, "N", "CPU", "10 N", "ratio", "memory", "10 N", "ratio", "", "axis: command")
	ran := 0
	missed := 0
	for _, r := range allRows() {
		if !pattern.MatchString(r.name()) {
			continue
		}
		ran++
		r.n = max(1, int(float64(r.n)**scale))
		small, large, err := r.measure(*limit)
		verdict := "ok"
		name := r.name()
		if err != nil {
			missed++
			verdict = "MISS"
			name += ": " + err.Error()
		}
		fmt.Printf(format, r.n,
			seconds(small.cpu), seconds(large.cpu), ratio(small.cpu.Seconds(), large.cpu.Seconds()),
			megabytes(small.peakMB), megabytes(large.peakMB), ratio(small.peakMB, large.peakMB),
			verdict, name)
	}
	fmt.Printf("\n%d of %d rows missed\n", missed, ran)
	if missed > 0 || ran == 0 {
		os.Exit(1)
	}
}

// measure runs a row at both sizes. The error says why the row misses its target.
func (r row) measure(limit time.Duration) (small, large usage, err error) {
	small, err = r.run(r.n, limit)
	if err != nil {
		return small, large, fmt.Errorf("at N, %w", err)
	}
	// A run that takes twice its allowance has missed, however it would end.
	large, err = r.run(10*r.n, min(limit, 2*maxCPURatio*small.cpu))
	switch {
	case err != nil:
		err = fmt.Errorf("at 10 N, %w", err)
	case large.cpu > maxCPURatio*small.cpu:
		err = fmt.Errorf("over %d times the CPU", maxCPURatio)
	case large.peakMB > maxMemoryRatio*small.peakMB:
		err = fmt.Errorf("over %d times the memory", maxMemoryRatio)
	case r.flat && large.peakMB > small.peakMB+flatMB:
		err = fmt.Errorf("memory grew by over %d MB", flatMB)
	}
	return small, large, err
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.2f s", d.Seconds()) }

func megabytes(mb float64) string { return fmt.Sprintf("%.0f MB", mb) }

func ratio(small, large float64) string {
	if small == 0 || large == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f ×", large/small)
}
