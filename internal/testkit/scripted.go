package testkit

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// Answer stands, in the output of a Scripted server, for a correct answer without its newline.
const Answer = "$ANSWER"

// Scripted returns the command of a stdio server that writes given bytes. The keys of output are "start",
// "exit", and the tool or method of a request. In a value $ID is the request's id, and what follows $STDERR goes there.
// Any other request gets a correct answer. The tests must be run by MainWithPeer.
func Scripted(output map[string]string) []string {
	return []string{"scripted", string(rawjson.Marshal(output))}
}

func scripted() {
	var output map[string]string
	_ = json.Unmarshal([]byte(os.Args[1]), &output)
	fmt.Print(output["start"])
	for in := bufio.NewScanner(os.Stdin); in.Scan(); {
		m := mcp.Parse(bytes.TrimSpace(in.Bytes()))
		if m.Kind != mcp.Request {
			continue
		}
		result := `{}`
		if m.Method == mcp.Initialize {
			result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{}}`
		}
		text, isGiven := output[cmp.Or(m.Name, m.Method)]
		if !isGiven {
			text = Answer + "\n"
		}
		text = strings.NewReplacer(Answer, string(mcp.NewResult(m.ID, []byte(result))), "$ID", string(m.ID)).Replace(text)
		stdout, stderr, _ := strings.Cut(text, "$STDERR")
		fmt.Fprint(os.Stderr, stderr)
		fmt.Print(stdout)
	}
	fmt.Print(output["exit"])
}
