// Command bench measures mcptape beside two relays and jq, in one run: see docs/performance.md.
// It expects mcptape and relay in its own folder, and Linux for the memory figures.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/measure"
)

// A job is one thing to measure. Its run returns the time that counts.
type job struct {
	name     string
	command  []string
	run      func(*process) time.Duration
	baseline *job
	target   string
	// extraRuns are made in each round.
	extraRuns int

	times  []time.Duration
	peakMB float64
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == "serve" {
		serve(os.Args[2])
		return
	}
	rounds := flag.Int("rounds", 9, "how often to run each job")
	calls := flag.Int("calls", 100_000, "the calls on the big tape")
	only := flag.String("only", "", "run only the jobs that match this regular expression, and their baselines")
	flag.Parse()
	dir := measure.Must(os.MkdirTemp("", "mcptape-bench"))
	defer func() { _ = os.RemoveAll(dir) }()
	jobs := choose(prepare(dir, *calls), regexp.MustCompile(*only))
	measureAll(jobs, *rounds, dir)
	report(jobs)
}

// choose returns the jobs whose names match, and their baselines.
func choose(jobs []*job, pattern *regexp.Regexp) []*job {
	chosen := map[*job]bool{}
	for _, j := range jobs {
		if pattern.MatchString(j.name) {
			for ; j != nil; j = j.baseline {
				chosen[j] = true
			}
		}
	}
	return slices.DeleteFunc(jobs, func(j *job) bool { return !chosen[j] })
}

func measureAll(jobs []*job, rounds int, dir string) {
	tapes := filepath.Join(dir, "tapes")
	for round := range rounds + 1 {
		// The first round warms the caches and watches memory, which would disturb the timing.
		warmUp := round == 0
		for _, j := range jobs {
			measure.Must(0, os.Mkdir(tapes, 0o700))
			for range 1 + j.extraRuns {
				p := start(j.command, warmUp)
				elapsed := j.run(p)
				if warmUp {
					j.peakMB = p.peakMB()
				} else {
					j.times = append(j.times, elapsed)
				}
			}
			measure.Must(0, os.RemoveAll(tapes))
		}
	}
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// againstBaseline returns a ratio, or a difference if the target is one.
func (j *job) againstBaseline() string {
	if j.baseline == nil {
		return ""
	}
	own := median(j.times)
	base := median(j.baseline.times)
	if strings.HasPrefix(j.target, "+") {
		return fmt.Sprintf("%+.2f ms", (own-base).Seconds()*1000)
	}
	return fmt.Sprintf("%.3f ×", own.Seconds()/base.Seconds())
}

func report(jobs []*job) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "job\tmedian\tagainst its baseline\tpeak\ttarget")
	for _, j := range jobs {
		own := median(j.times).Seconds() * 1000
		_, _ = fmt.Fprintf(table, "%s\t%.4g ms\t%s\t%.0f MB\t%s\n", j.name, own, j.againstBaseline(), j.peakMB, j.target)
	}
	measure.Must(0, table.Flush())
}
