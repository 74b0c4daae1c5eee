package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/measure"
	"github.com/mcptape/mcptape/tape"
)

// A folder is where a command runs. Its file "stdin" is the command's input, and "tapes" its tape directory.
type folder string

func (d folder) path(name string) string { return filepath.Join(string(d), name) }

// A file is a tape or a list of lines that is being written.
type file struct {
	out     *bufio.Writer
	session string
	at      time.Time
}

func (d folder) write(name string, fill func(*file)) {
	measure.Must(0, os.MkdirAll(filepath.Dir(d.path(name)), 0o700))
	out := measure.Must(os.Create(d.path(name)))
	f := &file{out: bufio.NewWriter(out), at: time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)}
	fill(f)
	measure.Must(0, errors.Join(f.out.Flush(), out.Close()))
}

// writeSession writes a tape of one session, in which add is called for each i from 1 to n.
func (d folder) writeSession(name string, n int, add func(f *file, i int)) {
	d.write(name, func(f *file) {
		f.begin("s1")
		for i := 1; i <= n; i++ {
			add(f, i)
		}
		f.end()
	})
}

// writeRequests writes what a client sends on stdin: the handshake, and the lines for each i from 1 to n.
func (d folder) writeRequests(n int, lines func(i int) string) {
	d.write("stdin", func(f *file) {
		f.line(initialize)
		f.line(initialized)
		for i := 1; i <= n; i++ {
			f.line(lines(i))
		}
	})
}

func (f *file) line(text string) {
	_, _ = f.out.WriteString(text + "\n") // Flush reports errors
}

func (f *file) tapeLine(fields string) {
	f.at = f.at.Add(time.Millisecond)
	f.line(fmt.Sprintf(`{"time":%q,"session":%q,%s}`, f.at.Format(tape.TimeLayout), f.session, fields))
}

func (f *file) client(msg string) { f.tapeLine(`"from":"client","msg":` + msg) }

func (f *file) server(msg string) { f.tapeLine(`"from":"server","msg":` + msg) }

// begin writes a session's header and handshake.
func (f *file) begin(session string) {
	f.session = session
	f.tapeLine(`"tape":1,"name":"echo","transport":"stdio"`)
	f.client(initialize)
	f.server(answer(0, greeting))
	f.client(initialized)
}

func (f *file) end() { f.tapeLine(`"exit":0`) }

func (f *file) rule(kind, expression string) { f.tapeLine(fmt.Sprintf("%q:%q", kind, expression)) }

func (f *file) call(id int, tool, arguments, result string) {
	f.client(request(id, tool, arguments))
	f.server(answer(id, result))
}

// echo writes the ith call as the server answers it.
func (f *file) echo(i int) { f.call(i, "echo", note(i), echoedNote(i)) }
