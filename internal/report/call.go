package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// PrintCall prints a call in full: its request, what was sent meanwhile, and its answer.
func PrintCall(out term.Screen, call *tape.Call) {
	facts := []string{out.Paint(statusColor(call.Status), term.Safe(string(call.Status)))}
	if call.Timed {
		facts = append(facts, term.Duration(call.Latency))
	}
	if !call.Time.IsZero() {
		facts = append(facts, call.Time.UTC().Format(tape.TimeLayout))
	}
	out.Line("%s  %s", out.Paint(term.Bold, fmt.Sprintf("call %d  %s", call.N, term.Safe(call.Label))), strings.Join(facts, "  "))
	parts := []tape.Part{call.Request}
	for _, part := range call.Related {
		if parts = append(parts, part); part.Role == tape.Request {
			parts = append(parts, part.Call.Answer)
		}
	}
	for _, part := range append(parts, call.Answer) {
		if part.Line != nil {
			printPart(out, part)
		}
	}
}

func printPart(out term.Screen, part tape.Part) {
	role := map[tape.Role]string{tape.Request: "request", tape.Answer: "answer", tape.Notification: "notification"}[part.Role]
	title := fmt.Sprintf("%s from the %s, line %d", role, part.Line.From, part.Line.Number)
	if http := part.Line.HTTP; http != nil && http.Status != 0 {
		title += fmt.Sprintf(", HTTP %d", http.Status)
	}
	if part.Line.Omitted != "" {
		title += ", without " + part.Line.Omitted
	}
	out.Line("\n%s", out.Paint(term.Dim, term.Safe(title)))
	if part.Msg == nil {
		out.Line("%s", term.SafeLines(string(part.Line.Text)))
		return
	}
	printer{out}.value(part.Msg, "", "", "")
}

// A printer indents JSON, keeps its order and numbers, and opens up text that is JSON or has several lines.
type printer struct{ out term.Screen }

func (p printer) value(raw []byte, indent, key, comma string) {
	start, text := indent+key, rawjson.Text(raw)
	switch {
	case rawjson.IsDocument(text):
		p.value(bytes.TrimSpace(text), indent, key+p.out.Paint(term.Dim, "(JSON text) "), comma)
	case bytes.Contains(bytes.TrimRight(text, "\n"), []byte("\n")):
		p.out.Line("%s%s", start, p.out.Paint(term.Dim, "(text)"))
		for line := range strings.SplitSeq(string(text), "\n") {
			p.out.Line("%s  %s %s", indent, p.out.Paint(term.Dim, "|"), term.SafeLines(line))
		}
	case raw[0] == '{' || raw[0] == '[':
		p.container(raw, indent, start, comma)
	default:
		p.out.Line("%s%s%s", start, term.Safe(string(raw)), comma)
	}
}

func (p printer) container(raw []byte, indent, start, comma string) {
	var keys []string
	values := rawjson.Elements(raw)
	if raw[0] == '{' {
		values = nil
		for key, value := range rawjson.Members(raw) {
			keys, values = append(keys, p.out.Paint(term.Cyan, term.Safe(string(rawjson.Quote(key))))+": "), append(values, value)
		}
	} else {
		keys = make([]string, len(values))
	}
	if len(values) == 0 {
		p.out.Line("%s%c%c%s", start, raw[0], raw[len(raw)-1], comma)
		return
	}
	p.out.Line("%s%c", start, raw[0])
	for i, value := range values {
		p.value(value, indent+"  ", keys[i], ","[:min(1, len(values)-1-i)])
	}
	p.out.Line("%s%c%s", indent, raw[len(raw)-1], comma)
}
