package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/bigtape"
	"github.com/mcptape/mcptape/internal/testkit/measure"
)

// A process is a job's command, ready to start.
type process struct {
	*exec.Cmd
	watched bool
	peakKB  atomic.Int64
	in      io.WriteCloser
	out     *bufio.Reader
	said    bytes.Buffer // on stderr
}

func start(command []string, watched bool) *process {
	p := &process{Cmd: exec.Command(command[0], command[1:]...), watched: watched}
	p.Stderr = &p.said
	return p
}

func (p *process) launch() {
	measure.Must(0, p.Start())
	if p.watched {
		go func() {
			for p.notePeak() {
				time.Sleep(time.Millisecond)
			}
		}()
	}
}

// notePeak reports whether the process is still running.
func (p *process) notePeak() bool {
	mb, isRunning := measure.PeakMB(p.Process.Pid)
	if isRunning {
		p.peakKB.Store(int64(mb * 1000))
	}
	return isRunning
}

func (p *process) peakMB() float64 { return float64(p.peakKB.Load()) / 1000 }

func (p *process) connect() {
	p.in = measure.Must(p.StdinPipe())
	p.out = bufio.NewReaderSize(measure.Must(p.StdoutPipe()), 2<<20)
	p.launch()
}

func (p *process) call(request []byte) {
	measure.Must(p.in.Write(request))
	answer := measure.Must(p.out.ReadSlice('\n'))
	if !bytes.Contains(answer[:min(len(answer), 60)], []byte(`"result"`)) {
		log.Fatalf("not a result: %.200s", answer)
	}
}

func (p *process) hangUp() {
	p.notePeak()
	p.mustSucceed(errors.Join(p.in.Close(), p.Wait()))
}

func (p *process) mustSucceed(err error) {
	if err != nil {
		log.Fatalf("%s: %v\n%s", p.Cmd, err, &p.said)
	}
}

// toTheEnd times a whole run, with its output going to the null device.
func toTheEnd(p *process) time.Duration {
	began := time.Now()
	p.launch()
	if err := p.Wait(); p.ProcessState.ExitCode() != 1 { // exit 1 is a finding, not a failure
		p.mustSucceed(err)
	}
	return time.Since(began)
}

func firstAnswer(p *process) time.Duration {
	defer p.hangUp()
	began := time.Now()
	p.connect()
	p.call(append(bigtape.Request(0), '\n'))
	return time.Since(began)
}

// wholeRun times a process from its start to its exit, with some calls in between.
func wholeRun(calls int) func(*process) time.Duration {
	return func(p *process) time.Duration {
		began := time.Now()
		roundTrips(calls)(p)
		return time.Since(began)
	}
}

// roundTrips times calls that are made one after another, and returns their median.
func roundTrips(calls int) func(*process) time.Duration {
	return func(p *process) time.Duration {
		defer p.hangUp()
		p.connect()
		times := make([]time.Duration, calls)
		for n := range times {
			request := append(bigtape.Request(n), '\n')
			began := time.Now()
			p.call(request)
			times[n] = time.Since(began)
		}
		return median(times)
	}
}

// serve is a server that takes no time: it has its results ready in a file.
func serve(path string) {
	results := bytes.Split(bytes.TrimSpace(measure.Must(os.ReadFile(path))), []byte("\n"))
	var answer []byte
	in := bufio.NewScanner(os.Stdin)
	for n := 0; in.Scan(); n++ {
		answer = fmt.Appendf(answer[:0], `{"jsonrpc":"2.0","id":%d,"result":`, n)
		answer = append(answer, results[n%len(results)]...)
		answer = append(answer, "}\n"...)
		measure.Must(os.Stdout.Write(answer))
	}
}
