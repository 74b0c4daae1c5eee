package main

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/measure"
)

// A row is one command on one axis.
type row struct {
	axis string
	job
	// write makes the input of size n in a folder.
	write func(dir folder, n int)
	// flat means that memory must not grow at all.
	flat bool
}

// A job is a command line, and what shows that it did all its work.
type job struct {
	n int
	// command has mcptape's arguments, which are split at spaces. SERVER stands for the command of
	// a server, URL for the address of one, and @FILE for the words in that file.
	command string
	exit    int
	want    expectation
	// client, if set, talks to a command that listens.
	client func(c *client, n int) error
}

func (r row) name() string { return r.axis + ": " + r.command }

// An expectation checks what a command has printed for an input of size n.
type expectation func(output []byte, n int) error

// each expects text at least n times.
func each(text string) expectation {
	return func(output []byte, n int) error {
		if count := bytes.Count(output, []byte(text)); count < n {
			return fmt.Errorf("the output has %q only %d times", text, count)
		}
		return nil
	}
}

// says expects text once, with n in place of each #.
func says(text string) expectation {
	return func(output []byte, n int) error {
		wanted := strings.ReplaceAll(text, "#", strconv.Itoa(n))
		if !bytes.Contains(output, []byte(wanted)) {
			return fmt.Errorf("the output lacks %q and ends %q", wanted, ending(output))
		}
		return nil
	}
}

func ending(output []byte) []byte { return output[max(0, len(output)-200):] }

// run runs the row once, in a new folder, on an input of size n.
func (r row) run(n int, limit time.Duration) (usage, error) {
	dir := folder(measure.Must(os.MkdirTemp("", "mcptape-growth")))
	defer func() { _ = os.RemoveAll(string(dir)) }()
	dir.write("stdin", func(*file) {})
	r.write(dir, n)
	remote := httptest.NewServer(&httpServer{})
	defer remote.Close()

	stdin := measure.Must(os.Open(dir.path("stdin")))
	defer stdin.Close()
	out := measure.Must(os.Create(dir.path("output")))
	defer out.Close()
	mcptape := filepath.Join(filepath.Dir(measure.Must(os.Executable())), "mcptape")
	cmd := exec.Command(mcptape, r.arguments(dir, remote.URL)...)
	cmd.Dir = string(dir)
	cmd.Env = []string{"MCPTAPE_DIR=" + dir.path("tapes")}
	cmd.Stdin = stdin
	cmd.Stdout = out
	cmd.Stderr = out
	measure.Must(0, cmd.Start())

	clientDone := make(chan error, 1)
	go func() { clientDone <- r.runClient(cmd.Process, out.Name(), n) }()
	used, stopped := watch(cmd, limit)
	if err := cmp.Or(stopped, <-clientDone); err != nil {
		return used, err
	}
	output := measure.Must(os.ReadFile(out.Name()))
	if code := cmd.ProcessState.ExitCode(); code != r.exit {
		return used, fmt.Errorf("exit %d after %q", code, ending(output))
	}
	if r.want == nil {
		return used, nil // the client has checked each answer
	}
	return used, r.want(output, n)
}

func (r row) arguments(dir folder, url string) []string {
	var args []string
	for word := range strings.FieldsSeq(r.command) {
		switch {
		case word == "SERVER":
			args = append(args, measure.Must(os.Executable()), "serve")
		case word == "URL":
			args = append(args, url+"/mcp")
		case strings.HasPrefix(word, "@"):
			words := measure.Must(os.ReadFile(dir.path(word[1:])))
			args = append(args, strings.Fields(string(words))...)
		default:
			args = append(args, word)
		}
	}
	return args
}

// runClient runs the row's client, if it has one, and then stops the listener.
func (r row) runClient(listener *os.Process, outputPath string, n int) error {
	if r.client == nil {
		return nil
	}
	defer func() { _ = listener.Signal(os.Interrupt) }() // it may have been killed
	c, err := connect(outputPath)
	if err != nil {
		return err
	}
	defer c.http.CloseIdleConnections()
	return r.client(c, n)
}
