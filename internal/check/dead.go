package check

import (
	"slices"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/drive"
	"github.com/mcptape/mcptape/internal/lint"
	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A target is a tool or a prompt, as a server lists it.
type target struct {
	name, description string
	rawSchema         []byte
	schema            *lint.InputSchema
}

func newTarget(listMethod string, listed []byte) *target {
	t := &target{name: rawjson.GetString(listed, "name"), description: rawjson.GetString(listed, "description")}
	t.rawSchema = rawjson.Get(listed, "inputSchema")
	if listMethod != mcp.ListTools {
		t.rawSchema = schemaOfPrompt(listed)
	}
	if !rawjson.IsObject(t.rawSchema) {
		t.rawSchema = []byte("{}")
	}
	t.schema = lint.NewInputSchema(t.rawSchema)
	return t
}

func schemaOfPrompt(prompt []byte) []byte {
	properties, required := map[string]any{}, []any{}
	for _, argument := range rawjson.Elements(rawjson.Get(prompt, "arguments")) {
		name := rawjson.GetString(argument, "name")
		properties[name] = map[string]any{"type": "string"}
		if string(rawjson.Get(argument, "required")) == "true" {
			required = append(required, name)
		}
	}
	return rawjson.Encode(map[string]any{"properties": properties, "required": required})
}

// A catalog is what one session shows of a server's tools, or of its prompts.
type catalog struct {
	listed map[string]*target
	// answered has the names whose calls succeeded.
	answered map[string]bool
	// isWhole means that what is not listed does not exist.
	isWhole bool
}

// catalogOf reads the calls of a session, for the method that calls a tool or gets a prompt. A later list counts more.
func catalogOf(method string, calls []*tape.Call) *catalog {
	c := &catalog{listed: map[string]*target{}, answered: map[string]bool{}}
	for _, call := range calls {
		switch {
		case call == nil || call.Status != tape.OK:
		case call.Method == method:
			c.answered[call.Name] = true
		case call.Method == drive.ListMethods[method]:
			c.isWhole = c.isWhole || mcp.NextCursor(call.Result) == nil
			for _, item := range compare.Items(call) {
				t := newTarget(call.Method, item)
				c.listed[t.name] = t
			}
		}
	}
	// Some servers have tools that they do not list.
	c.isWhole = c.isWhole && len(c.listed) > 0
	for name := range c.answered {
		c.isWhole = c.isWhole && c.listed[name] != nil
	}
	return c
}

func (c *catalog) has(name string) bool { return c.listed[name] != nil || c.answered[name] }

// A deadCall is one that no longer reaches its tool or prompt. Its error says nothing about that.
type deadCall struct {
	recorded *tape.Call
	// arguments are those that were sent.
	arguments []byte
	// target is nil if it is gone. Otherwise it rejects the arguments for a fault, which may be in the value of one.
	target          *target
	fault, argument string
	was, now        *catalog
}

// deadCalls finds the dead calls among those whose answer changed.
func (s *Session) deadCalls() map[*Verdict]*deadCall {
	var recorded, live []*tape.Call
	for _, part := range s.recorded.Parts {
		if part.Role == tape.Answer {
			recorded = append(recorded, part.Call)
		}
	}
	for _, result := range s.run.Results {
		live = append(live, result.Live)
	}
	dead := map[*Verdict]*deadCall{}
	for method, listMethod := range drive.ListMethods {
		list, wasAsked := s.run.Lists[listMethod]
		if !wasAsked {
			continue
		}
		was, now := catalogOf(method, recorded), catalogOf(method, append(live, list))
		if list != nil && list.Status == tape.OK && len(now.listed) == 0 && len(was.listed) > 0 {
			now.isWhole = len(now.answered) == 0 // the last one is gone
		}
		for _, v := range s.Calls {
			if len(v.changes) == 0 || v.result.Live.Method != method || !v.result.Live.Status.IsError() {
				continue
			}
			d := &deadCall{recorded: v.result.Recorded, arguments: argumentsOf(v.result.Live), was: was, now: now}
			if d.lostTarget(v.result.Live) || d.lostArguments(v.result.Live) {
				dead[v] = d
			}
		}
	}
	return dead
}

func argumentsOf(call *tape.Call) []byte {
	if arguments := rawjson.Get(call.Params, "arguments"); rawjson.IsObject(arguments) {
		return arguments
	}
	return []byte("{}")
}

// lostTarget reports whether the tool existed when it was recorded, and does not now.
// Where no list can tell, the words of the errors must.
func (d *deadCall) lostTarget(live *tape.Call) bool {
	isGone := !d.now.has(live.Name) && (d.now.isWhole || saysUnknown(live))
	if !isGone {
		return false
	}
	if !d.recorded.Status.IsError() || d.was.has(d.recorded.Name) {
		return true
	}
	return !d.was.isWhole && !saysUnknown(d.recorded)
}

// lostArguments reports whether the tool took the arguments when they were recorded, and does not now.
func (d *deadCall) lostArguments(live *tape.Call) bool {
	d.target = d.now.listed[live.Name]
	if d.target == nil {
		return false
	}
	d.fault, d.argument = d.target.schema.Check(d.arguments)
	if d.fault == "" && d.target.schema.IsPartial {
		d.argument = d.blamedBy(live)
	}
	if d.fault == "" && d.argument == "" {
		return false
	}
	if !d.recorded.Status.IsError() {
		return true
	}
	old := d.was.listed[d.recorded.Name]
	if old == nil {
		neverReached := !d.was.has(d.recorded.Name) && (d.was.isWhole || saysUnknown(d.recorded))
		return !neverReached && !d.wasRejected()
	}
	fault, _ := old.schema.Check(d.arguments)
	return fault == "" && (!old.schema.IsPartial || !d.wasRejected())
}

// blamedBy returns the argument that a validator's error names, or "".
func (d *deadCall) blamedBy(call *tape.Call) string {
	if !saysInvalid(call) {
		return ""
	}
	for name := range rawjson.Members(d.arguments) {
		if mentions(call, name) {
			return name
		}
	}
	return ""
}

// wasRejected reports whether the recorded error was already one about the arguments.
func (d *deadCall) wasRejected() bool {
	if saysInvalid(d.recorded) {
		return true
	}
	isComplaint := hasCode(d.recorded, mcp.CodeInvalidParams) ||
		says(errorText(d.recorded), `required|missing|must|expected|invalid|validation`)
	isNamed := func(name string) bool { return name != "" && mentions(d.recorded, name) }
	return isComplaint && (isNamed(d.argument) || slices.ContainsFunc(d.target.missingIn(d.arguments), isNamed))
}
