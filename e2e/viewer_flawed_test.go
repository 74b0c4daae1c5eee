//go:build e2e

package e2e

import "testing"

func TestViewerSaysThatATapeIsEmpty(t *testing.T) {
	ws := newWorkspace(t)
	ws.write("tape.jsonl", "")
	url, _ := ws.listen("view", "--port", "0", "tape.jsonl")
	p := newPage(ws)
	p.open(url)
	p.sees("#flawed", "This tape is empty")
}
