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

// Source returns over a megabyte of Go's own networking code, which is full of words such as token, key and password.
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
		if text = append(text, content...); err != nil {
			return nil, err
		}
	}
	return bytes.ToValidUTF8(text, nil), nil
}

// Request returns the nth call.
func Request(n int) []byte {
	tool := []string{"read_file", "read_file", "search", "list_directory", "read_file", "grep", "search", "read_file", "stat", "x"}[n%10]
	return mcp.NewRequest([]byte(strconv.Itoa(n)), mcp.CallTool, fmt.Appendf(nil, `{"name":%q,"arguments":{"path":"src/file%d.go"}}`, tool, n))
}

// Result returns the nth result, with about size bytes of source.
func Result(source []byte, n, size int) []byte {
	start := n * 1009 % (len(source) - size)
	return fmt.Appendf(nil, `{"content":[{"type":"text","text":%s}]}`, rawjson.AppendQuote(nil, bytes.ToValidUTF8(source[start:start+size], nil)))
}

// Write writes a tape of calls whose answers take about 1 KB.
func Write(path string, source []byte, calls int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	at := time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC)
	session := &tape.Session{ID: "b16b16b1", Header: &tape.Header{Name: "big", Transport: "stdio", Cwd: "/home/dev/app"}}
	writer := tape.NewWriter(out)
	_ = writer.Write(&tape.Line{Time: at, Session: session, Header: session.Header}) // Flush reports errors
	var pairer tape.Pairer
	for n := range calls {
		for i, msg := range [][]byte{Request(n), mcp.NewResult([]byte(strconv.Itoa(n)), Result(source, n, 900))} {
			at = at.Add(time.Duration(200+n*n%9973) * time.Microsecond)
			line := tape.NewLine(session, at, []tape.Side{tape.Client, tape.Server}[i], msg)
			pairer.Add(line)
			_ = writer.Write(line)
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
