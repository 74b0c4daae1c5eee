package compare

import (
	"fmt"
	"slices"

	"github.com/mcptape/mcptape/internal/mcp"
)

// An Impact is what a change in tools/list, or in what a server says of itself, means for the server's clients.
type Impact string

// The impacts. Whatever is not provably additive or wording is breaking.
const (
	Breaking Impact = "breaking"
	Additive Impact = "additive"
	Wording  Impact = "wording"
)

// A judgement is an impact, with a note that says why.
type judgement struct {
	impact Impact
	note   string
}

// Judge tells a change that a Comparer found as a contract. It returns "" for a change that is not part of one.
func Judge(c Change) (Impact, string) { return c.contract.impact, c.contract.note }

// judgeResult notes what each change between two results of a method means for a client.
func judgeResult(method string, old, fresh any, changes []Change) {
	switch {
	case mcp.IsHandshake(method):
		for i, change := range changes {
			changes[i].contract = judgeHandshake(change)
		}
	case method == mcp.ListTools:
		judgeTools(NewFinder(old), NewFinder(fresh), changes)
	}
}

func judgeHandshake(change Change) judgement {
	path := change.Path[1:]
	isGained := change.Old == Absent || (change.Old == false && change.New == true)
	wordings := []any{"title", "description", "icons", "websiteUrl"}
	switch {
	case len(path) > 0 && path[0] == "instructions":
		return judgement{Wording, "the server's instructions changed"}
	case len(path) > 1 && path[0] == "serverInfo" && slices.Contains(wordings, path[1]):
		return judgement{Wording, fmt.Sprintf("the server's %s changed", path[1])}
	case len(path) > 1 && path[0] == "capabilities" && isGained:
		return judgement{Additive, "the server has a new capability"}
	}
	return judgement{}
}

// toolDepth is the length of the path to a tool: result, tools and its name.
const toolDepth = 3

// judgeTools judges together all the changes in one member of one tool, such as its inputSchema.
func judgeTools(old, fresh *Finder, changes []Change) {
	type member struct{ tool, key any }
	groups := map[member][]*Change{}
	for i := range changes {
		change := &changes[i]
		path := change.Path
		if slices.Equal(path, Path{"result", "nextCursor"}) {
			change.contract = judgement{Breaking, "one list was not read to its end, so tools may be gone"}
		}
		if len(path) < toolDepth || path[1] != "tools" {
			continue
		}
		tool, isNamed := path[2].(Named)
		switch {
		case !isNamed:
			change.contract = judgement{Breaking, "the list of tools changed, and not every tool has a name of its own"}
		case len(path) > toolDepth:
			key := member{tool, path[toolDepth]}
			groups[key] = append(groups[key], change)
		case change.Old == Absent:
			change.contract = judgement{Additive, "tool " + tool.Value + " is new"}
		default:
			change.contract = judgement{Breaking, "tool " + tool.Value + " is gone"}
		}
	}
	for m, group := range groups {
		was, _ := old.At(Path{"tools", m.tool, m.key})
		now, _ := fresh.At(Path{"tools", m.tool, m.key})
		judgeMember(fmt.Sprint(m.key), was, now, group)
		for _, change := range group {
			change.contract.note = "tool " + m.tool.(Named).Value + ": " + change.contract.note
		}
	}
}

// pathInMember returns where a change is inside a member of a tool.
func pathInMember(change *Change) Path { return change.Path[toolDepth+1:] }

// judgeMember judges the changes in one member of a tool. Old or fresh is nil if the tool lacks it.
func judgeMember(key string, old, fresh any, changes []*Change) {
	isOutput := key == "outputSchema"
	if key == "inputSchema" || (isOutput && old != nil && fresh != nil) {
		judgeSchema(isOutput, old, fresh, changes)
		return
	}
	for _, change := range changes {
		change.contract = judgeDetail(key, old, fresh, change)
	}
}

func judgeDetail(key string, old, fresh any, change *Change) judgement {
	path := pathInMember(change)
	switch {
	case key == "description", key == "title", key == "icons", old == nil && fresh == nil:
		return judgement{Wording, "its " + key + " changed"}
	case key == "annotations":
		return judgeAnnotations(path, old, fresh)
	case key == "outputSchema" && old == nil:
		return judgement{Additive, "it has an output schema now"}
	case key == "outputSchema":
		return judgement{Breaking, "its output schema is gone"}
	case key == "execution" && isAbout(path, "taskSupport") && hasOnly(old, "taskSupport") && hasOnly(fresh, "taskSupport"):
		return judgeTaskSupport(old, fresh)
	case key == "_meta" && change.Old == Absent && len(path) <= 1:
		return judgement{Additive, "its _meta has a new entry"}
	}
	return judgement{Breaking, "its " + key + " changed, and mcptape cannot tell what that means for a caller"}
}

// isAbout reports whether a change at path touches key: it is there, or the whole object came or went.
func isAbout(path Path, key string) bool { return len(path) == 0 || path[0] == key }

func hasOnly(object any, key string) bool {
	members, _ := object.(map[string]any)
	return len(members) == 0 || (len(members) == 1 && members[key] != nil)
}

// judgeAnnotations looks for a lost promise, since a client may run a harmless tool without asking.
func judgeAnnotations(path Path, old, fresh any) judgement {
	was, _ := old.(map[string]any)
	now, _ := fresh.(map[string]any)
	wasReadOnly := was["readOnlyHint"] == true
	isReadOnly := now["readOnlyHint"] == true
	// A tool that writes counts as destructive unless it says otherwise.
	wasDestructive := !wasReadOnly && was["destructiveHint"] != false
	isDestructive := !isReadOnly && now["destructiveHint"] != false
	switch {
	case wasReadOnly && !isReadOnly && isAbout(path, "readOnlyHint"):
		return judgement{Breaking, "it is no longer read-only"}
	case isDestructive && !wasDestructive && isAbout(path, "destructiveHint"):
		return judgement{Breaking, "it may be destructive now"}
	case slices.Equal(path, Path{"title"}):
		return judgement{Wording, "its title changed"}
	}
	return judgement{Wording, "its annotations changed"}
}

func judgeTaskSupport(old, fresh any) judgement {
	supportIn := func(execution any) string {
		members, _ := execution.(map[string]any)
		if members["taskSupport"] == nil {
			return "forbidden"
		}
		return fmt.Sprint(members["taskSupport"])
	}
	was, now := supportIn(old), supportIn(fresh)
	switch now {
	case was:
		return judgement{Wording, "its taskSupport is still " + now}
	case "optional":
		return judgement{Additive, "it can be called with or without a task now"}
	}
	return judgement{Breaking, fmt.Sprintf("its taskSupport changed from %s to %s", was, now)}
}
