package term_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/internal/testkit"
)

func TestScreenOfAFile(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	testkit.Must(t, err)
	defer file.Close()
	tests := []struct {
		columns string
		want    int
	}{
		{"", 0},
		{"72", 72},
		{"-1", 0},
		{"wide", 0},
	}
	for _, test := range tests {
		t.Setenv("COLUMNS", test.columns)
		screen := term.ScreenOf(file)
		testkit.Equal(t, screen.Columns, test.want)
		testkit.Equal(t, screen.IsTerminal, false)
		testkit.Equal(t, screen.Paint(term.Red, "error"), "error")
	}
}

func TestTerminalOrPipe(t *testing.T) {
	tests := []struct {
		name           string
		write          func(term.Screen)
		terminal, pipe string
	}{
		{"a line", func(s term.Screen) { s.Line("%-5s", "ok") }, "ok\n", "ok\n"},
		{"progress", func(s term.Screen) { s.Progress("1 of 2") }, "\r\x1b[K1 of 2", ""},
		{"data", func(s term.Screen) { _, _ = fmt.Fprintln(term.DataWriter(s), "\x1b") }, `\u001b` + "\n", "\x1b\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var terminal, pipe strings.Builder
			test.write(term.Screen{Writer: &terminal, IsTerminal: true})
			test.write(term.Screen{Writer: &pipe})
			testkit.Equal(t, terminal.String(), test.terminal)
			testkit.Equal(t, pipe.String(), test.pipe)
		})
	}
}

func TestTable(t *testing.T) {
	rows := [][]term.Cell{
		{{Text: "tools/call read_file"}, {Text: "12"}},
		{{Text: "日本\n"}, {Text: "3", Color: term.Red}},
	}
	tests := []struct {
		name    string
		columns int
		want    string
	}{
		{"no limit", 0, `
NAME                  CALLS
tools/call read_file     12
日本\n                    3
`},
		{"the widest column is clipped", 22, `
NAME             CALLS
tools/call rea…     12
日本\n               3
`},
		{"but not below 12 columns", 5, `
NAME          CALLS
tools/call …     12
日本\n            3
`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var out strings.Builder
			term.Screen{Writer: &out, Columns: test.columns}.Table([]string{"NAME", ">CALLS"}, rows)
			testkit.Equal(t, "\n"+out.String(), test.want)
		})
	}
}
