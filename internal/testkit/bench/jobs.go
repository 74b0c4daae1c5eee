package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/bigtape"
	"github.com/mcptape/mcptape/internal/testkit/measure"
	"github.com/mcptape/mcptape/redact"
)

// prepare writes the jobs' input to dir, and returns the jobs.
func prepare(dir string, calls int) []*job {
	source := measure.Must(bigtape.Source())
	big := filepath.Join(dir, "big.jsonl")
	measure.Must(0, bigtape.Write(big, source, calls))
	longer := filepath.Join(dir, "longer.jsonl")
	measure.Must(0, bigtape.Write(longer, source, calls+1))
	megabytes := measure.Must(os.Stat(big)).Size() / 1e6
	fmt.Printf("%d calls, %d MB, %d cores, %s\n\n", calls, megabytes, runtime.NumCPU(), runtime.Version())
	return slices.Concat(proxyJobs(dir, source, calls), testJobs(dir, source, calls), tapeJobs(big, longer))
}

// sibling returns the command line of a program in this one's folder.
func sibling(program string, args ...string) []string {
	path := filepath.Join(filepath.Dir(measure.Must(os.Executable())), program)
	return append([]string{path}, args...)
}

// proxyJobs compare record with a relay that appends each read to a file, which is the limit for a recorder
// that writes before it delivers. They compare that relay with a bare one. All stand in front of the same server.
func proxyJobs(dir string, source []byte, calls int) []*job {
	self := measure.Must(os.Executable())
	tapes := filepath.Join(dir, "tapes")
	var jobs []*job
	add := func(name, target string, source []byte, size, answers int, run func(*process) time.Duration) {
		var results []byte
		for n := range answers {
			results = append(results, bigtape.Result(source, n, size)...)
			results = append(results, '\n')
		}
		file := filepath.Join(dir, name)
		measure.Must(0, os.WriteFile(file, results, 0o600))
		relay := &job{name: "relay, " + name, command: sibling("relay", self, "serve", file), run: run}
		appending := &job{
			name:     "appending relay, " + name,
			command:  sibling("relay", "-append", filepath.Join(tapes, "reads"), self, "serve", file),
			run:      run,
			baseline: relay,
		}
		record := &job{
			name:     "record, " + name,
			command:  sibling("mcptape", "record", "--dir", tapes, "--", self, "serve", file),
			run:      run,
			baseline: appending,
			target:   target,
		}
		jobs = append(jobs, relay, appending, record)
	}
	// The source has a few example credentials, and a megabyte of it always holds one.
	clean := []byte(redact.New(redact.Options{}).Text(nil, string(source)))
	add("1 KB answers", "1.25 ×, 15 MB", source, 1000, 1000, roundTrips(max(1, calls/20)))
	add("1 MB answers", "2 ×, 30 MB", clean, 1_000_000, 2, roundTrips(max(1, calls/1000)))
	add("1 MB answers with secrets", "2 ×, 30 MB", source, 1_000_000, 2, roundTrips(max(1, calls/1000)))
	add("start-up", "+3 ms", source, 10, 1, firstAnswer)
	for _, j := range jobs[len(jobs)-3:] {
		j.extraRuns = 20 // one start is too short to time
	}
	return jobs
}

// testJobs compare an agent under mcptape test with one that starts mcptape replay by itself. This
// program is the agent: its stdio passes through test to the recorder, as an SDK's would.
func testJobs(dir string, source []byte, calls int) []*job {
	var jobs []*job
	add := func(name, target string, calls int, run func(*process) time.Duration) {
		file := filepath.Join(dir, name)
		measure.Must(0, bigtape.Write(file, source, calls))
		recorder := sibling("mcptape", "record", "--name", bigtape.Name, "--", "no-such-server")
		replay := &job{name: "replay for an agent, " + name, command: sibling("mcptape", "replay", "--strict", file), run: run}
		test := &job{
			name:     "test, " + name,
			command:  append(sibling("mcptape", "test", file, "--"), recorder...),
			run:      run,
			baseline: replay,
			target:   target,
		}
		jobs = append(jobs, replay, test)
	}
	add("a run of 20 calls", "+20 ms", 20, wholeRun(20))
	for _, j := range jobs {
		j.extraRuns = 20 // one run is too short to time
	}
	add("each call", "+1 ms", max(1, calls/20), roundTrips(max(1, calls/20)))
	return jobs
}

// tapeJobs compare the commands that read a big tape with jq, which only parses it.
func tapeJobs(big, longer string) []*job {
	jq := &job{name: "jq empty", command: []string{"jq", "empty", big}, run: toTheEnd}
	mcptape := func(name, target string, run func(*process) time.Duration, args ...string) *job {
		return &job{name: name, command: sibling("mcptape", args...), run: run, baseline: jq, target: target}
	}
	return []*job{
		jq,
		mcptape("stats", "0.125 ×, 40 MB", toTheEnd, "stats", big),
		mcptape("filter", "0.25 ×, 40 MB", toTheEnd, "filter", `.name == "x"`, big),
		mcptape("redact", "0.33 ×, 40 MB", toTheEnd, "redact", big),
		mcptape("export", "", toTheEnd, "export", big),
		mcptape("diff, identical", "1 ×, 100 MB", toTheEnd, "diff", big, big),
		mcptape("diff, one difference", "1 ×, 100 MB", toTheEnd, "diff", big, longer),
		mcptape("replay, first answer", "0.25 ×, 80 MB", firstAnswer, "replay", "--strict", big),
	}
}
