package agent

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// hideVars puts markers in the place of the values in the messages, and names them in their sessions' headers.
// The notes say where that may not do what was meant.
func hideVars(lines []*tape.Line, vars []subst.Var) (hidden []*tape.Line, notes []string) {
	if len(vars) == 0 {
		return lines, nil
	}
	hidden = slices.Clone(lines)
	tables := map[*tape.Session]subst.Table{}
	used := map[*tape.Session][]string{}
	isUsed, isNumber := map[string]bool{}, map[string]bool{}
	for i, line := range lines {
		if line.Msg == nil {
			continue
		}
		if _, isKnown := tables[line.Session]; !isKnown {
			tables[line.Session] = tableFor(line.Session, vars)
		}
		hidden[i] = hideIn(line, tables[line.Session])
		for _, v := range vars {
			if v.IsMarkedIn(hidden[i].Msg) && !slices.Contains(used[line.Session], v.Name) {
				used[line.Session] = append(used[line.Session], v.Name)
				isUsed[v.Name] = true
			}
			isNumber[v.Name] = isNumber[v.Name] || hasNumber(line, v.Value)
		}
	}
	for i, line := range lines {
		if names := used[line.Session]; line.Header != nil && names != nil {
			slices.Sort(names)
			hidden[i] = line.WithRaw(rawjson.Set(line.Editable(), rawjson.Marshal(names), "vars"))
		}
	}
	for _, v := range vars {
		switch {
		case isNumber[v.Name]:
			notes = append(notes, fmt.Sprintf("--var %s stands for no JSON number; in a request, --ignore lets one vary", v.Name))
		case !isUsed[v.Name]:
			notes = append(notes, fmt.Sprintf("the value of --var %s is in no message", v.Name))
		case !subst.IsDistinct(v.Value):
			notes = append(notes, fmt.Sprintf("the value of --var %s is short, and may have been replaced where it was chance", v.Name))
		}
	}
	return hidden, notes
}

func tableFor(session *tape.Session, vars []subst.Var) (table subst.Table) {
	cwd := input.Cwd(session)
	table.AddDir(cwd, cwd) // the longest value wins, and the stable form has its own marker for this one
	for _, v := range vars {
		table.HideVar(v)
	}
	return table
}

func hideIn(line *tape.Line, table subst.Table) *tape.Line {
	messages, _ := mcp.Split(line.Msg)
	var replaced [][]byte
	for _, m := range messages {
		replaced = append(replaced, table.Message(m.Raw))
	}
	raw := line.Editable()
	switch {
	case line.Msg[0] == '[':
		raw = rawjson.Set(raw, mcp.NewBatch(replaced), "msg")
	case len(replaced) == 1:
		raw = rawjson.Set(raw, replaced[0], "msg")
	}
	raw = rawjson.EditAt(raw, []any{"label"}, table.JSON)
	raw = rawjson.EditAt(raw, []any{"http", "headers", "mcp-name"}, table.JSON)
	return line.WithRaw(raw)
}

// hasNumber reports whether a message's params or result have value as a number.
func hasNumber(line *tape.Line, value string) bool {
	if !rawjson.IsNumber([]byte(value)) || !bytes.Contains(line.Msg, []byte(value)) {
		return false
	}
	found := false
	m := mcp.Parse(line.Msg)
	for _, payload := range [][]byte{m.Params, m.Result} {
		if payload != nil {
			compare.Leaves(rawjson.Decode(payload), nil, func(_ compare.Path, leaf any) {
				found = found || string(rawjson.Encode(leaf)) == value
			})
		}
	}
	return found
}
