package report

import (
	"fmt"
	"strings"

	"github.com/mcptape/mcptape/internal/term"
	"github.com/mcptape/mcptape/tape"
)

// PrintCall prints a call in full: its request, what was sent meanwhile, and its answer.
func PrintCall(out term.Screen, call *tape.Call) {
	printCallHeading(out, call)
	printCallPart(out, call.Request)
	for _, part := range call.Related {
		printCallPart(out, part)
		if part.Role == tape.Request {
			printCallPart(out, part.Call.Answer)
		}
	}
	printCallPart(out, call.Answer)
}

func printCallHeading(out term.Screen, call *tape.Call) {
	title := fmt.Sprintf("call %d  %s", call.N, term.Safe(call.Label))
	fields := []string{
		out.Paint(term.Bold, title),
		out.Paint(statusColor(call.Status), term.Safe(string(call.Status))),
	}
	if server := call.Session.Name(); server != "" {
		fields = append(fields, "on "+term.Safe(server))
	}
	if call.Timed {
		fields = append(fields, term.Duration(call.Latency))
	}
	if !call.Time.IsZero() {
		fields = append(fields, call.Time.UTC().Format(tape.TimeLayout))
	}
	out.Line("%s", strings.Join(fields, "  "))
}

// printCallPart prints one message under a title. It prints nothing for a missing request or answer.
func printCallPart(out term.Screen, part tape.Part) {
	if part.Line == nil {
		return
	}
	title := fmt.Sprintf("%s from the %s, line %d", roleName(part.Role), part.Line.From, part.Line.Number)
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
	jsonPrinter{out}.value(part.Msg, "", "", "")
}

func roleName(role tape.Role) string {
	switch role {
	case tape.Request:
		return "request"
	case tape.Answer:
		return "answer"
	case tape.Notification:
		return "notification"
	}
	return ""
}
