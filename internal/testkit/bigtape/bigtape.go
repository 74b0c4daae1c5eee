// Package bigtape makes large tapes of real source text, for benchmarks.
package bigtape

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// Name is that of the tape's server.
const Name = "big"

// Source returns over a megabyte of Go's own networking code,
// which is full of words such as token, key and password.
func Source() ([]byte, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	net := filepath.Join(strings.TrimSpace(string(root)), "src", "net")
	paths, _ := filepath.Glob(filepath.Join(net, "*", "*.go"))
	more, _ := filepath.Glob(filepath.Join(net, "*.go"))
	var text []byte
	for _, path := range append(paths, more...) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text = append(text, content...)
	}
	return bytes.ToValidUTF8(text, nil), nil
}

// tools are called in turn, so that some are more common than others.
var tools = []string{
	"read_file", "read_file", "search", "list_directory", "read_file", "grep", "search", "read_file", "stat", "x",
}

// Request returns the nth call.
func Request(n int) []byte {
	params := fmt.Appendf(nil, `{"name":%q,"arguments":{"path":"src/file%d.go"}}`, tools[n%len(tools)], n)
	return mcp.NewRequest([]byte(strconv.Itoa(n)), mcp.CallTool, params)
}

// Result returns the nth result, with about size bytes of source.
func Result(source []byte, n, size int) []byte {
	start := n * 1009 % (len(source) - size)
	text := bytes.ToValidUTF8(source[start:start+size], nil)
	return fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, rawjson.AppendQuote(nil, text))
}

// Write writes a tape of calls whose answers take about 1 KB.
func Write(path string, source []byte, calls int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	at := time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	session := &tape.Session{ID: "b16b16b1", Header: &tape.Header{Name: Name, Transport: "stdio", Cwd: "/home/dev/app"}}
	writer := tape.NewWriter(out)
	_ = writer.Write(&tape.Line{Time: at, Session: session, Header: session.Header}) // Flush reports errors
	var pairer tape.Pairer
	write := func(from tape.Side, msg []byte, delay time.Duration) {
		at = at.Add(delay)
		line := tape.NewLine(session, at, from, msg)
		pairer.Add(line)
		_ = writer.Write(line)
	}
	for n := range calls {
		delay := time.Duration(200+n*n%9973) * time.Microsecond
		write(tape.Client, Request(n), delay)
		write(tape.Server, mcp.NewResult([]byte(strconv.Itoa(n)), Result(source, n, 900)), delay)
	}
	return errors.Join(out.Flush(), file.Close())
}
