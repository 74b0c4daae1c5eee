// Command bench measures mcptape beside a bare relay and jq, in one run: see docs/performance.md.
// It expects mcptape and relay in its own folder, and Linux for the memory figures.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/bigtape"
	"github.com/mcptape/mcptape/redact"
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

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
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
	dir := must(os.MkdirTemp("", "mcptape-bench"))
	defer func() { _ = os.RemoveAll(dir) }()
	jobs := prepare(dir, *calls)
	chosen := map[*job]bool{}
	for _, j := range jobs {
		if regexp.MustCompile(*only).MatchString(j.name) {
			chosen[j], chosen[j.baseline] = true, true
		}
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !chosen[j] })
	// The first round warms the caches and watches memory, which would disturb the timing.
	for round := range *rounds + 1 {
		for _, j := range jobs {
			for range 1 + j.extraRuns {
				p := start(j.command, round == 0)
				if elapsed := j.run(p); round > 0 {
					j.times = append(j.times, elapsed)
				} else {
					j.peakMB = p.peakMB()
				}
			}
			_ = os.RemoveAll(filepath.Join(dir, "tapes"))
		}
	}
	report(jobs)
}

func prepare(dir string, calls int) []*job {
	source, self := must(bigtape.Source()), must(os.Executable())
	big := filepath.Join(dir, "big.jsonl")
	must(0, bigtape.Write(big, source, calls))
	longer := filepath.Join(dir, "longer.jsonl")
	must(0, bigtape.Write(longer, source, calls+1))
	fmt.Printf("%d calls, %d MB, %d cores, %s\n\n", calls, must(os.Stat(big)).Size()/1e6, runtime.NumCPU(), runtime.Version())
	mcptape := func(args ...string) []string {
		return append([]string{filepath.Join(filepath.Dir(self), "mcptape")}, args...)
	}
	var jobs []*job
	proxied := func(name, target string, source []byte, size, answers int, run func(*process) time.Duration) {
		var results []byte
		for n := range answers {
			results = append(append(results, bigtape.Result(source, n, size)...), '\n')
		}
		file := filepath.Join(dir, name)
		must(0, os.WriteFile(file, results, 0o600))
		relay := &job{name: "relay, " + name, command: []string{filepath.Join(filepath.Dir(self), "relay"), self, "serve", file}, run: run}
		jobs = append(jobs, relay, &job{name: "record, " + name, command: mcptape("record", "--dir", filepath.Join(dir, "tapes"), "--", self, "serve", file), run: run, baseline: relay, target: target})
	}
	// The source has a few example credentials, and a megabyte of it always holds one.
	clean := []byte(redact.New(redact.Options{}).Text(nil, string(source)))
	proxied("1 KB answers", "1.15 ×, 15 MB", source, 1000, 1000, roundTrips(max(1, calls/20)))
	proxied("1 MB answers", "3 ×, 30 MB", clean, 1_000_000, 2, roundTrips(max(1, calls/1000)))
	proxied("1 MB answers with secrets", "3 ×, 30 MB", source, 1_000_000, 2, roundTrips(max(1, calls/1000)))
	proxied("start-up", "+3 ms", source, 10, 1, firstAnswer)
	for _, j := range jobs[len(jobs)-2:] {
		j.extraRuns = 20 // one start is too short to time
	}
	jq := &job{name: "jq empty", command: []string{"jq", "empty", big}, run: toTheEnd}
	return append(jobs, jq,
		&job{name: "stats", command: mcptape("stats", big), run: toTheEnd, baseline: jq, target: "0.125 ×, 40 MB"},
		&job{name: "filter", command: mcptape("filter", `.name == "x"`, big), run: toTheEnd, baseline: jq, target: "0.25 ×, 40 MB"},
		&job{name: "redact", command: mcptape("redact", big), run: toTheEnd, baseline: jq, target: "0.33 ×, 40 MB"},
		&job{name: "export", command: mcptape("export", big), run: toTheEnd, baseline: jq},
		&job{name: "diff, identical", command: mcptape("diff", big, big), run: toTheEnd, baseline: jq, target: "1 ×, 100 MB"},
		&job{name: "diff, one difference", command: mcptape("diff", big, longer), run: toTheEnd, baseline: jq, target: "1 ×, 100 MB"},
		&job{name: "replay, first answer", command: mcptape("replay", "--strict", big), run: firstAnswer, baseline: jq, target: "0.25 ×, 80 MB"})
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func report(jobs []*job) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "job\tmedian\tagainst its baseline\tpeak\ttarget")
	for _, j := range jobs {
		own, against := median(j.times), ""
		if j.baseline != nil {
			base := median(j.baseline.times)
			if against = fmt.Sprintf("%.3f ×", own.Seconds()/base.Seconds()); strings.HasPrefix(j.target, "+") {
				against = fmt.Sprintf("%+.1f ms", (own-base).Seconds()*1000)
			}
		}
		_, _ = fmt.Fprintf(table, "%s\t%.4g ms\t%s\t%.0f MB\t%s\n", j.name, own.Seconds()*1000, against, j.peakMB, j.target)
	}
	must(0, table.Flush())
}
