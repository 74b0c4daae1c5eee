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
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/bigtape"
)

// A process is a job's command, ready to start.
type process struct {
	*exec.Cmd
	watched bool
	peakKB  atomic.Int64
	in      io.WriteCloser
	out     *bufio.Reader
}

func start(command []string, watched bool) *process {
	p := &process{Cmd: exec.Command(command[0], command[1:]...), watched: watched}
	p.Stderr = os.Stderr
	return p
}

func (p *process) launch() {
	must(0, p.Start())
	if p.watched {
		go func() {
			for p.notePeak() {
				time.Sleep(time.Millisecond)
			}
		}()
	}
}

// notePeak reads the process's own high-water mark: rusage would count this program's, and the server's.
func (p *process) notePeak() bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	_, rest, found := strings.Cut(string(status), "VmHWM:")
	var kb int64
	if _, err := fmt.Sscan(rest, &kb); err == nil {
		p.peakKB.Store(kb)
	}
	return found
}

func (p *process) peakMB() float64 { return float64(p.peakKB.Load()) * 1024 / 1e6 }

func (p *process) connect() {
	p.in = must(p.StdinPipe())
	p.out = bufio.NewReaderSize(must(p.StdoutPipe()), 2<<20)
	p.launch()
}

func (p *process) call(request []byte) {
	must(p.in.Write(request))
	answer := must(p.out.ReadSlice('\n'))
	if !bytes.Contains(answer[:min(len(answer), 60)], []byte(`"result"`)) {
		log.Fatalf("not a result: %.200s", answer)
	}
}

func (p *process) hangUp() {
	p.notePeak()
	must(0, errors.Join(p.in.Close(), p.Wait()))
}

// toTheEnd times a whole run, with its output going to the null device.
func toTheEnd(p *process) time.Duration {
	began := time.Now()
	p.launch()
	if err := p.Wait(); p.ProcessState.ExitCode() != 1 { // exit 1 is a finding, not a failure
		must(0, err)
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
	results := bytes.Split(bytes.TrimSpace(must(os.ReadFile(path))), []byte("\n"))
	var answer []byte
	in := bufio.NewScanner(os.Stdin)
	for n := 0; in.Scan(); n++ {
		answer = fmt.Appendf(answer[:0], `{"jsonrpc":"2.0","id":%d,"result":`, n)
		answer = append(answer, results[n%len(results)]...)
		answer = append(answer, "}\n"...)
		must(os.Stdout.Write(answer))
	}
}
