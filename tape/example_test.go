package tape_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcptape/mcptape/tape"
)

func ExampleReader() {
	const recording = `
{"from":"client","msg":{"id":1,"method":"ping"}}
{"from":"server","msg":{"id":1,"result":{}}}
`
	for line, err := range tape.NewReader(strings.NewReader(recording), "ping.jsonl").Lines() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s sent %s\n", line.From, line.Msg)
	}
	// Output:
	// client sent {"id":1,"method":"ping"}
	// server sent {"id":1,"result":{}}
}

func ExamplePairer() {
	const recording = `
{"from":"client","msg":{"id":1,"method":"tools/call","params":{"name":"sleep"}}}
{"from":"client","msg":{"id":2,"method":"tools/call","params":{"name":"read"}}}
{"from":"server","msg":{"id":2,"result":{"isError":true}}}
`
	pairer := tape.Pairer{OnEnd: func(call *tape.Call) {
		fmt.Printf("%s: %s\n", call.Name, call.Status)
	}}
	for line, err := range tape.NewReader(strings.NewReader(recording), "tools.jsonl").Lines() {
		if err != nil {
			log.Fatal(err)
		}
		pairer.Add(line)
	}
	pairer.Close() // ends the calls that got no answer
	// Output:
	// read: tool error
	// sleep: no answer
}

// A Pairer adds the label and status to new lines before they are written.
func ExampleWriter() {
	session := &tape.Session{ID: "3f9a1c07"}
	lines := []*tape.Line{
		{Session: session, Header: &tape.Header{Name: "fs"}},
		tape.NewLine(session, time.Time{}, tape.Client, []byte(`{"id":1,"method":"ping"}`)),
		tape.NewLine(session, time.Time{}, tape.Server, []byte(`{"id":1,"result":{}}`)),
		{Session: session, End: &tape.End{Code: 0}},
	}
	var pairer tape.Pairer
	writer := tape.NewWriter(os.Stdout)
	for _, line := range lines {
		pairer.Add(line)
		if err := writer.Write(line); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// {"session":"3f9a1c07","tape":1,"name":"fs"}
	// {"session":"3f9a1c07","from":"client","label":"ping","msg":{"id":1,"method":"ping"}}
	// {"session":"3f9a1c07","from":"server","label":"ping","status":"ok","msg":{"id":1,"result":{}}}
	// {"session":"3f9a1c07","exit":0}
}

func ExampleDir() {
	path, err := os.MkdirTemp("", "tapes")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(path) }()
	dir := tape.Dir(path)

	file, err := dir.Create("fs", "3f9a1c07", time.Date(2026, 3, 1, 9, 30, 0, 0, time.UTC))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer file.Close()

	entry, err := dir.Find("fs")
	fmt.Println(filepath.Base(entry.Path), err)
	// Output:
	// 20260301T093000.000000Z-fs-3f9a1c07.jsonl <nil>
}
