package testkit

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

type object = map[string]any

type peer struct {
	writing sync.Mutex
	calls   sync.WaitGroup
	state   sync.Map
	replies chan []byte
}

// Peer is the main function of a server for tests that need what no SDK will do on
// request: crashes, hangs, odd bytes and values that vary. It serves the legacy era
// over stdio. $TOOLS may name a file with its tools/list result.
func Peer() {
	p := &peer{replies: make(chan []byte, 1)}
	fmt.Print(os.Getenv("BANNER"))
	in := bufio.NewReader(os.Stdin)
	for {
		line, err := in.ReadBytes('\n')
		messages, _ := mcp.Split(bytes.TrimSpace(line))
		for _, m := range messages {
			p.receive(m)
		}
		if err != nil {
			p.calls.Wait()
			return
		}
	}
}

func (p *peer) send(msg []byte) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, _ = os.Stdout.Write(append(msg, '\n'))
}

func (p *peer) receive(m mcp.Message) {
	switch {
	case m.Kind == mcp.Answer:
		p.replies <- m.Result
	case m.Kind != mcp.Request:
	case m.Method == mcp.Initialize:
		const result = `{"protocolVersion":%s,"capabilities":{"tools":{}},"serverInfo":{"name":"peer","version":"1"}}`
		p.send(mcp.NewResult(m.ID, fmt.Appendf(nil, result, rawjson.Get(m.Params, "protocolVersion"))))
	case m.Method == mcp.Ping:
		p.send(mcp.NewResult(m.ID, []byte("{}")))
	case m.Method == mcp.ListTools:
		list, err := os.ReadFile(os.Getenv("TOOLS"))
		if err != nil {
			list = []byte(`{"tools":[{"name":"echo","inputSchema":{"type":"object"}},` +
				`{"name":"sum","inputSchema":{"type":"object"}}]}`)
		}
		p.send(mcp.NewResult(m.ID, rawjson.Compact(list)))
	case m.Method == mcp.CallTool && slices.Contains([]string{"sleep", "hang", "deploy"}, m.Name):
		p.calls.Go(func() { p.call(m) })
	case m.Method == mcp.CallTool:
		p.call(m)
	default:
		p.send(mcp.NewError(m.ID, mcp.CodeMethodNotFound, "Method not found", nil))
	}
}

func text(format string, args ...any) []byte {
	return rawjson.Encode(object{"content": []any{object{"type": "text", "text": fmt.Sprintf(format, args...)}}})
}

func structured(value []byte) []byte {
	return rawjson.Set(text("%s", value), value, "structuredContent")
}

func toolError(message string) []byte {
	return rawjson.Set(text("%s", message), []byte("true"), "isError")
}

func (p *peer) call(m mcp.Message) {
	if result := p.result(m, rawjson.Get(m.Params, "arguments")); result != nil {
		p.send(mcp.NewResult(m.ID, result))
	} else if m.Name != "hang" {
		p.send(mcp.NewError(m.ID, mcp.CodeInvalidParams, "unknown tool "+m.Name, nil))
	}
}

func (p *peer) result(m mcp.Message, arguments []byte) []byte {
	word := func(key string) string { return rawjson.GetString(arguments, key) }
	number := func(key string) int {
		n, _ := rawjson.Int(rawjson.Get(arguments, key))
		return n
	}
	switch m.Name {
	case "echo":
		return structured(arguments)
	case "sum":
		return text("%d", number("a")+number("b"))
	case "file": // answers with the JSON in a file
		content, err := os.ReadFile(word("path"))
		if err != nil {
			return toolError(err.Error())
		}
		return structured(rawjson.Compact(content))
	case "text":
		content, _ := os.ReadFile(word("path"))
		return text("%s", content)
	case "pwd":
		cwd, _ := os.Getwd()
		return text("in %s and file://%s/a.txt, asked for %s", cwd, cwd, word("path"))
	case "big":
		return text("%s", strings.Repeat("x", number("bytes")))
	case "sleep":
		time.Sleep(time.Duration(number("ms")) * time.Millisecond)
		return text("slept %d", number("ms"))
	case "login":
		fmt.Fprintf(os.Stderr, "login with %s\n", word("password"))
		if word("password") != "hunter2-secret" {
			return toolError("wrong password")
		}
		return text("welcome; your password %s is weak%s", word("password"), os.Getenv("SUFFIX"))
	case "deploy":
		return p.deploy(m)
	}
	return p.statefulResult(m.Name, word)
}

// deploy reports progress, asks the user, and answers with the user's action.
func (p *peer) deploy(m mcp.Message) []byte {
	token := cmp.Or(string(mcp.Meta(m.Params, "progressToken")), "0")
	p.send(mcp.NewRequest(nil, mcp.Progress, fmt.Appendf(nil, `{"progressToken":%s,"progress":1}`, token)))
	const question = `{"message":"Deploy%s?","requestedSchema":{"type":"object","properties":{}}}`
	p.send(mcp.NewRequest([]byte("0"), mcp.Elicit, fmt.Appendf(nil, question, os.Getenv("SUFFIX"))))
	return text("deploy: %s", rawjson.GetString(<-p.replies, "action"))
}

func (p *peer) statefulResult(tool string, word func(string) string) []byte {
	switch tool {
	case "arm":
		p.state.Store("armed", true)
		return text("armed")
	case "fire":
		if _, armed := p.state.Load("armed"); armed || word("now") != "" {
			fmt.Fprintln(os.Stderr, "panic: fired while armed")
			os.Exit(3)
		}
		return text("safe")
	case "create_ticket":
		id := newUUID()
		p.state.Store(id, word("title"))
		return structured(rawjson.Encode(object{
			"id":      id,
			"created": time.Now().Format(time.RFC3339),
			"epoch":   int(time.Now().Unix()),
			"cents":   json.Number(cmp.Or(os.Getenv("CENTS"), "1500000000")),
			"due":     dueDate(),
		}))
	case "get_ticket":
		title, found := p.state.Load(word("id"))
		if !found {
			return toolError("no such ticket")
		}
		if os.Getenv("WRONG_TICKET") != "" {
			return structured(rawjson.Encode(object{"id": newUUID(), "title": title}))
		}
		return structured(rawjson.Encode(object{"id": word("id"), "title": title}))
	case "renew": // exchanges a lease for the next one
		if _, found := p.state.LoadAndDelete(word("lease")); !found && word("lease") != "" {
			return toolError("no such lease")
		}
		next := newUUID()
		p.state.Store(next, "lease")
		return text("%s", next)
	case "open_order":
		id := "ord-" + newUUID()[:8]
		p.state.Store(id, "order")
		return text("Opened order %s on %s, to ship by %s", id, time.Now().UTC().Format(time.DateOnly), dueDate())
	case "commit": // its hash is made from the second, as git's is
		return text("committed %x", sha256.Sum256(fmt.Append(nil, time.Now().Unix())))
	case "shuffle":
		letters := strings.Split("abcdefghijklmnop", "")
		rand.Shuffle(len(letters), func(i, j int) { letters[i], letters[j] = letters[j], letters[i] })
		return structured(rawjson.Marshal(object{"letters": letters}))
	case "append": // keeps state between runs
		content, _ := os.ReadFile(word("path"))
		_ = os.WriteFile(word("path"), append(content, 'x'), 0o600)
		return structured(rawjson.Marshal(object{"rows": make([]int, len(content)+1)}))
	}
	return nil
}

func dueDate() string { return cmp.Or(os.Getenv("DUE"), "2027-03-01") }

func newUUID() string {
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x",
		rand.Uint32(), rand.Uint32N(1<<16), rand.Uint32N(1<<12), rand.Uint32N(1<<12), rand.Uint64N(1<<48))
}
