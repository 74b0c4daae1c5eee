//go:build e2e

package e2e

import (
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mcptape/mcptape/internal/testkit/bigtape"
)

// A liveClient keeps a recorder's stdin open, so that calls can be made one by one.
type liveClient struct {
	*workspace
	stdin io.WriteCloser
	cmd   *exec.Cmd
	count int
}

func startLive(ws *workspace, args ...string) *liveClient {
	c := &liveClient{workspace: ws, cmd: ws.command(args...)}
	var err error
	c.stdin, err = c.cmd.StdinPipe()
	ws.must(err)
	ws.start(c.cmd)
	c.send("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},`+
		`"clientInfo":{"name":"live","version":"1"}}`)
	return c
}

func (c *liveClient) send(method, params string) {
	c.count++
	_, err := fmt.Fprintf(c.stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.count, method, params)
	c.must(err)
}

func TestViewerLive(t *testing.T) {
	ws := newWorkspace(t)
	ws.write("docs/plan.json", `{"big":9007199254740993,"price":1.10}`)
	url, stop := ws.listen("view", "--port", "0")
	p := newPage(ws)
	p.open(url)
	p.sees("#empty", "No calls yet.*mcptape wrap")

	files := startLive(ws, mcptape("record --name fs", officialServer("filesystem", "docs"))...)
	p.sees("#rows .row", `(?s)initialize.* ok .*stderr.*running on stdio`)
	files.send("tools/call", `{"name":"read_text_file","arguments":{"path":"plan.json"}}`)
	files.send("tools/call", `{"name":"read_text_file","arguments":{"path":"missing"}}`)
	p.sees("#rows .failed", "ENOENT.* tool error")
	p.sees("#totals", "^calls 3 errors 1 p50 .* p95 ")

	p.click("#rows .row", "plan.json")
	p.sees("#detail", `Request.*"plan.json".*Answer.*JSON text big: 9007199254740993 price: 1.10`)
	link := p.eval("location.href")
	p.do(chromedp.KeyEvent("j"))
	p.sees("#detail", "ENOENT")
	p.open(link)
	p.sees("#detail", "9007199254740993")

	p.choose("jq", `.params.arguments.path == "missing"`)
	p.sees("#rows .row", `\A3 .*ENOENT[^\n]*\z`)
	p.sees("#totals", "^calls 1 errors 1")
	ws.write("downloaded.jsonl", p.eval(`fetch(document.getElementById("download").href).then(r => r.text())`))
	ws.matches(ws.run(0, "mcptape", "show", "downloaded.jsonl"), "initialize", `^2 calls, 1 error$`)
	p.choose("jq", `.name ==`)
	p.sees("#problem", "bad expression")
	p.choose("jq", "")
	p.choose("text", "9007199254740993")
	p.sees("#rows .row", `\A2 .*plan.json[^\n]*\z`)
	p.choose("text", "")
	p.choose("status", "errors")
	p.sees("#rows .row", `\A3 [^\n]*\z`)
	p.choose("status", "")
	p.click("#tabs button", "Tools")
	p.sees("#tools tr", "tools/call read_text_file 2 1 ")

	// A call in flight waits visibly, with its progress under it; a second run can be compared.
	p.click("#tabs button", "Calls")
	everything := startLive(ws, mcptape("record", officialServer("everything"))...)
	everything.send("tools/call", `{"name":"trigger-long-running-operation",`+
		`"arguments":{"duration":600,"steps":600},"_meta":{"progressToken":1}}`)
	p.sees("#rows .row", `long-running-operation.* waiting .*\n.*↳ notifications/progress`)

	ws.write("docs/plan.json", `{"big":9007199254740992,"price":1.10}`)
	ws.run(0, mcptape("record --name fs --script fs", officialServer("filesystem", "docs"))...)
	p.sees("#tapes", "fs.*everything.*fs")
	p.click("#tabs button", "Compare")
	p.sees("#verdict", "^1 difference$")
	p.sees("#detail", `different result.*\.result\.content\[0\]\.text\.big - 9007199254740993 \+ 9007199254740992`)

	for what, response := range map[string]*http.Response{
		"no token":       post(ws, url[:strings.LastIndex(url[:len(url)-1], "/")]+"/api/rows", ""),
		"a foreign host": post(ws, url, "", "Host", "evil.example"),
		"another port":   post(ws, url, "", "Origin", "http://127.0.0.1:1"),
	} {
		ws.matches(what+" "+answer(ws, response), "^"+what+" 403")
	}
	stop()
	p.sees("#problem", "mcptape has stopped")
}

func TestRecordersShareOnePage(t *testing.T) {
	ws := newWorkspace(t)
	_, port, _ := net.SplitHostPort(freePort(ws))
	ui := "record --ui --port " + port
	first := startLive(ws, mcptape(ui+" --name first", []string{"notes"})...)
	ws.eventually("the first recorder's page", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
	url := strings.TrimSpace(ws.run(0, "mcptape", "view", "--port", port))
	second := startLive(ws, mcptape(ui+" --name unsaved --no-save", []string{"notes"})...)
	p := newPage(ws)
	p.open(url)
	p.sees("#tapes", "unsaved.*first")

	ws.must(first.stdin.Close())
	p.sees("#tapes button.running", `\Aunsaved[^\n]*\z`)
	second.send("tools/list", "{}")
	p.sees("#rows .row", "unsaved tools/list")
	ws.must(second.cmd.Process.Kill())
	if kept := ws.run(0, "sh", "-c", "grep -rl tools/list .mcptape || true"); kept != "" {
		t.Errorf("--no-save left %s", kept)
	}
}

func TestBusyPortBreaksNoTraffic(t *testing.T) {
	ws := newWorkspace(t)
	_, port, _ := net.SplitHostPort(upstream(ws, http.NotFound).Listener.Addr().String())
	client := goClient("", 0, `add_note={"title":"a"}`)
	ws.matches(client(ws, mcptape("record --ui --port "+port, []string{"notes"})...), `"title":"a"`)
}

func TestMarkupIsInert(t *testing.T) {
	ws := newWorkspace(t)
	const markup = `</script><!--<img src=x onerror=window.ran=1><svg onload=window.ran=1>`
	svg := base64.StdEncoding.EncodeToString([]byte(`<svg xmlns="http://www.w3.org/2000/svg" onload="parent.ran=1"/>`))
	const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
	hostile := strings.ReplaceAll(`{"session":"@","tape":1,"name":"@","command":["@"]}
{"from":"stderr","text":"@"}
{"from":"server","text":"@"}
{"from":"client","msg":{"id":0,"method":"initialize","params":{"clientInfo":{"name":"@"}}}}
{"from":"server","msg":{"id":0,"result":{"protocolVersion":"@","serverInfo":{"name":"@"}}}}
{"from":"client","http":{"method":"@","headers":{"@":"@"}},`+
		`"msg":{"id":"@","method":"tools/call","params":{"name":"@","arguments":{"@":"@"}}}}
{"from":"server","msg":{"method":"@","params":{"@":1}}}
{"from":"server","msg":{"id":"@","result":{"isError":true,"content":[{"text":"@ first"},`+
		`{"mimeType":"text/html","text":"@\n@"},{"mimeType":"image/svg+xml","data":"`+svg+`"},`+
		`{"mimeType":"image/png","data":"`+png+`"}]}}}
`, "@", markup)
	ws.write("a.jsonl", hostile)
	ws.write("b.jsonl", strings.Replace(hostile, " first", " second", 1))
	ws.run(0, "mcptape", "export", "--format", "html", "-o", "report.html", "a.jsonl", "b.jsonl")
	served, _ := ws.listen("view", "--port", "0", "a.jsonl", "b.jsonl")
	p := newPage(ws)
	for _, url := range []string{served, "file://" + filepath.Join(ws.dir, "report.html")} {
		p.open(url)
		inert := func() {
			t.Helper()
			const ranOrBuilt = `[window.ran,
				document.querySelectorAll("svg, iframe, object, img:not([src^='data:image/png'])").length]`
			ws.same("what ran or was built", p.eval(ranOrBuilt), ",0")
		}
		p.click("#rows .failed", markup)
		p.sees("#detail", "Answer.*"+regexp.QuoteMeta(markup))
		const width = `document.querySelector("#detail img").decode()
			.then(() => document.querySelector("#detail img").naturalWidth)`
		ws.same("the picture's width", p.eval(width), "1")
		inert()
		p.choose("tool", markup)
		p.sees("#totals", "^calls 2 errors 2")
		p.choose("text", " second")
		p.sees("#totals", "^calls 1 ")
		p.choose("text", "")
		p.click("#tabs button", "Tools")
		p.sees("#tools", regexp.QuoteMeta(markup))
		inert()
		p.click("#tabs button", "Compare")
		p.sees("#detail", `different result.* first" \+ .* second"`)
		inert()
	}
}

func TestCompareKeepsItsPaneUntilClosed(t *testing.T) {
	ws := newWorkspace(t)
	const recorded = `{"from":"client","msg":{"id":1,"method":"tools/call","params":{"name":"read"}}}
{"from":"server","msg":{"id":1,"result":{"text":"first"}}}
`
	ws.write("a.jsonl", recorded)
	ws.write("b.jsonl", strings.Replace(recorded, "first", "second", 1))
	url, _ := ws.listen("view", "--port", "0", "a.jsonl", "b.jsonl")
	p := newPage(ws)

	const difference = `different result.*"first" \+ "second"`
	for _, step := range []struct {
		name      string
		do        func()
		staysOpen bool
	}{
		{"a search that takes effect late", func() { p.search("read") }, true},
		{"the filter for errors", func() { p.do(chromedp.KeyEvent("e")) }, true},
		{"the tab that is already open", func() { p.click("#tabs button", "Compare") }, true},
		{"the close button", func() { p.click("#detail button", "✕") }, false},
		{"Escape", func() { p.do(chromedp.KeyEvent(kb.Escape)) }, false},
		{"the Tools tab", func() { p.click("#tabs button", "Tools") }, false},
		{"the Calls tab", func() { p.click("#tabs button", "Calls") }, false},
	} {
		p.open(url + "#tab=compare")
		p.sees("#detail", difference)
		step.do()
		isOpen := p.eval(`document.getElementById("detail").checkVisibility()`)
		ws.same("whether the pane is open after "+step.name, isOpen, strconv.FormatBool(step.staysOpen))
	}
}

// BenchmarkViewer reports how soon a 100,000-call tape can be used, and how long frames take while it scrolls.
func BenchmarkViewer(b *testing.B) {
	ws := newWorkspace(b)
	source, err := bigtape.Source()
	ws.must(err)
	ws.must(bigtape.Write(filepath.Join(ws.dir, "big.jsonl"), source, 100_000))
	ws.write("huge.jsonl", `{"from":"client","msg":{"id":1,"method":"huge"}}`+"\n"+
		`{"from":"server","msg":{"id":1,"result":{"text":"`+strings.Repeat("x", 20e6)+`"}}}`+"\n")
	ws.run(0, "sh", "-c", "cat huge.jsonl >> big.jsonl")
	p := newPage(ws)
	p.open("about:blank")
	var firstRows, allRows []float64
	for b.Loop() {
		began := time.Now()
		url, stop := ws.listen("view", "--port", "0", "big.jsonl")
		p.do(chromedp.Navigate(url))
		p.sees("#rows .row", "read_file")
		firstRows = append(firstRows, time.Since(began).Seconds()*1000)
		p.sees("#totals", "calls 100,001 ")
		allRows = append(allRows, time.Since(began).Seconds()*1000)
		var frame, blank float64
		_, err := fmt.Sscanf(p.eval(`(async () => {
			const rows = document.getElementById("rows"), frames = [];
			let blank = 0;
			for (let i = 0, last = await new Promise(requestAnimationFrame); i < 240; i++) {
				rows.scrollTop += 260;
				const now = await new Promise(requestAnimationFrame);
				blank += rows.firstChild.children.length < 20;
				frames.push(now - last);
				last = now;
			}
			return [frames.sort((a, b) => a - b)[228], blank];
		})()`), "%g,%g", &frame, &blank)
		ws.must(err)
		b.ReportMetric(frame, "p95-frame-ms")
		b.ReportMetric(blank, "blank-frames")
		p.eval(`performance.clearResourceTimings()`)
		p.eval(`document.dispatchEvent(new KeyboardEvent("keydown", {key: "End"}))`)
		p.sees("#detail button", "Load 20.0 MB")
		const bytesFetched = `performance.getEntriesByType("resource").reduce((sum, r) => sum + r.decodedBodySize, 0)`
		fetched, _ := strconv.ParseFloat(p.eval(bytesFetched), 64)
		b.ReportMetric(fetched/1000, "kB-before-load")
		p.click("#detail button", "Load 20.0 MB")
		p.sees("#detail", "xxxxxxxx")
		stop()
	}
	b.ReportMetric(slices.Sorted(slices.Values(firstRows))[len(firstRows)/2], "first-rows-ms")
	b.ReportMetric(slices.Sorted(slices.Values(allRows))[len(allRows)/2], "all-rows-ms")
}
