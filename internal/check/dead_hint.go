package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// hints says why the call's error is refused, and gives the command that edits the call in a file, or in "" for stdin.
func (d *deadCall) hints(file string) []string {
	noun := "prompt"
	if d.recorded.Method == mcp.CallTool {
		noun = "tool"
	}
	refusal := fmt.Sprintf("this error was not accepted, since the call no longer reaches the %s %s: ", noun, d.recorded.Name)
	tapes := "-"
	if file != "" {
		tapes = shellWord(file) + " -o " + shellWord(file)
	}
	edit := func(expr string) string { return "mcptape filter --edit " + shellWord(expr) + " " + tapes }
	if d.target != nil {
		why, advice, expr := d.argumentEdit()
		return []string{refusal + why, advice + ": " + edit(expr)}
	}

	label := rawjson.Quote(d.recorded.Label)
	rename := func(name string) string {
		return edit(fmt.Sprintf("select(.label == %s) | .params.name = %s", label, rawjson.Quote(name)))
	}
	refusal += "the server does not have it"
	hints := []string{refusal}
	for _, name := range d.likelyNames() {
		hints = append(hints, fmt.Sprintf("if it is called %s now: %s", name, rename(name)))
	}
	if len(hints) == 1 {
		hints = append(hints, "if it was renamed, put its name into: "+rename("NEW_NAME"))
	}
	others := shellWord(fmt.Sprintf(".label != %s", label))
	return append(hints, fmt.Sprintf("if it was removed: mcptape filter %s %s", others, tapes))
}

// shellWord quotes a text for a POSIX shell, if it needs that.
func shellWord(text string) string {
	if says(text, `^[\w./-]+$`) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// likelyNames returns the live tool that is most like the one that is gone, and up to two that come close.
func (d *deadCall) likelyNames() []string {
	old := cmp.Or(d.was.listed[d.recorded.Name], &target{})
	scores := map[string]float64{}
	for name, t := range d.now.listed {
		// An earlier update may have put the new name into the recorded list already.
		if d.was.answered[name] || (old.name != "" && d.was.listed[name] != nil) {
			continue
		}
		score := likeness(name, d.recorded.Name)
		if fault, _ := t.schema.Check(d.arguments); fault == "" && len(t.unknownIn(d.arguments)) == 0 {
			score++
		}
		if t.description != "" && t.description == old.description {
			score++
		}
		scores[name] = score
	}
	names := slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
	})
	const leastScore, margin = 0.5, 0.2
	likely := slices.Clone(names[:min(3, len(names))])
	return slices.DeleteFunc(likely, func(name string) bool { return scores[name] < max(leastScore, scores[names[0]]-margin) })
}

// likeness is 1 for equal names, and 0 for those that have nothing in common.
func likeness(a, b string) float64 {
	distance := levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b))
	return 1 - float64(distance)/float64(max(len(a), len(b), 1))
}

// missingIn returns the required arguments that are not given.
func (t *target) missingIn(arguments []byte) (names []string) {
	for _, required := range rawjson.Elements(rawjson.Get(t.rawSchema, "required")) {
		if name := rawjson.String(required); rawjson.Get(arguments, name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// unknownIn returns the arguments that a schema with properties does not name.
func (t *target) unknownIn(arguments []byte) (names []string) {
	properties := rawjson.Get(t.rawSchema, "properties")
	for name := range rawjson.Members(arguments) {
		if properties != nil && rawjson.Get(properties, name) == nil {
			names = append(names, name)
		}
	}
	return names
}

// argumentEdit returns what is wrong with the arguments, what to do about it, and the jq expression that does that.
func (d *deadCall) argumentEdit() (why, advice, expr string) {
	missing, unknown := d.target.missingIn(d.arguments), d.target.unknownIn(d.arguments)
	isClosed := string(rawjson.Get(d.target.rawSchema, "additionalProperties")) == "false"
	place := func(name string) string { return fmt.Sprintf(".params.arguments[%s]", rawjson.Quote(name)) }
	withArgument := func(name string) string {
		return fmt.Sprintf("select(.label == %s and %s != null) | ", rawjson.Quote(d.recorded.Label), place(name))
	}
	thisCall := fmt.Sprintf("select(.n == %d) | ", d.recorded.N)

	var successor string
	if len(unknown) > 0 && (isClosed || len(missing) > 0) {
		successor = d.likelyArgument(unknown[0], missing)
	}
	switch {
	case successor != "":
		old := unknown[0]
		expr = fmt.Sprintf("%s%s = %s | del(%[3]s)", withArgument(old), place(successor), place(old))
		return "it has no argument " + old, "if that is called " + successor + " now", expr
	case len(missing) > 0:
		expr = fmt.Sprintf("%s%s = %s", thisCall, place(missing[0]), d.target.sampleOf(missing[0]))
		return "it requires the argument " + missing[0], "put the right value into", expr
	case len(unknown) > 0 && isClosed:
		return "it has no argument " + unknown[0], "to leave that out", thisCall + "del(" + place(unknown[0]) + ")"
	case d.argument != "":
		why = strings.TrimSuffix("it rejects the argument "+d.argument+": "+d.fault, ": ")
		expr = fmt.Sprintf("%s%s = %s", thisCall, place(d.argument), d.target.sampleOf(d.argument))
		return why, "put the right value into", expr
	}
	return "it rejects the arguments: " + d.fault, "put the right arguments into", thisCall + ".params.arguments = {}"
}

// likelyArgument returns the new name of an argument: a required one that is missing, or else a new optional one.
func (d *deadCall) likelyArgument(old string, missing []string) string {
	candidates := missing
	if len(missing) == 0 {
		before := d.was.listed[d.recorded.Name]
		for name := range rawjson.Members(rawjson.Get(d.target.rawSchema, "properties")) {
			isNew := before != nil && rawjson.Get(before.rawSchema, "properties", name) == nil
			if rawjson.Get(d.arguments, name) == nil && (isNew || likeness(name, old) >= 0.5) {
				candidates = append(candidates, name)
			}
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(likeness(a, old), likeness(b, old)) })
}

// sampleOf returns a value that an argument's schema suggests, or a stand-in of its type.
func (t *target) sampleOf(name string) []byte {
	schema := rawjson.Get(t.rawSchema, "properties", name)
	suggested := slices.Concat(
		[][]byte{rawjson.Get(schema, "const"), rawjson.Get(schema, "default")},
		rawjson.Elements(rawjson.Get(schema, "enum")),
		rawjson.Elements(rawjson.Get(schema, "examples")),
		[][]byte{rawjson.Get(schema, "minimum"), rawjson.Get(schema, "maximum")})
	for _, value := range suggested {
		if value != nil {
			return rawjson.Compact(value)
		}
	}
	standIns := map[string]string{"integer": "1", "number": "1", "boolean": "false", "array": "[]", "object": "{}"}
	return []byte(cmp.Or(standIns[rawjson.GetString(schema, "type")], `"VALUE"`))
}
