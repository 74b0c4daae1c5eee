package clientconfig

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// parseJSON takes comments and trailing commas, as VS Code does.
func parseJSON(content []byte) ([]Server, error) {
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, nil
	}
	if nesting := bytes.Count(content, []byte("[")) + bytes.Count(content, []byte("{")); nesting > 1<<20 {
		return nil, errors.New("the file is too large to be a configuration") // the parser recurses without a limit
	}
	root, err := hujson.Parse(append(slices.Clip(content), '\n')) // it wants a line end after a last comment
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	servers := slices.Concat(
		serversIn(content, member(&root, "mcpServers"), ""),
		serversIn(content, member(&root, "servers"), ""),
		serversIn(content, member(member(&root, "mcp"), "servers"), ""))
	for _, project := range members(member(&root, "projects")) {
		servers = append(servers, serversIn(content, member(&project.Value, "mcpServers"), textOf(&project.Name))...)
	}
	return servers, nil
}

func members(v *hujson.Value) []hujson.ObjectMember {
	if v != nil {
		if object, ok := v.Value.(*hujson.Object); ok {
			return object.Members
		}
	}
	return nil
}

// member returns the last value under key, as clients do, or nil.
func member(v *hujson.Value, key string) *hujson.Value {
	for _, m := range slices.Backward(members(v)) {
		if textOf(&m.Name) == key {
			return &m.Value
		}
	}
	return nil
}

func textOf(v *hujson.Value) string {
	if v == nil || v.Value.Kind() != '"' {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

func serversIn(content []byte, table *hujson.Value, project string) (servers []Server) {
	for _, entry := range members(table) {
		command := member(&entry.Value, "command")
		s := Server{Name: textOf(&entry.Name), Project: project, Command: textOf(command), URL: textOf(member(&entry.Value, "url"))}
		if command != nil {
			s.command, s.addAt, s.addLead = span{command.StartOffset, command.EndOffset}, command.EndOffset, `, "args": `
			if line := lineStart(content, command.StartOffset); strings.HasPrefix(strings.TrimSpace(line), `"command"`) {
				s.addLead = "," + lineEnd(content) + leadingSpace(line) + `"args": `
			}
		}
		if args := member(&entry.Value, "args"); args != nil {
			s.readArgs(args)
		}
		servers = append(servers, s)
	}
	return servers
}

func (s *Server) readArgs(args *hujson.Value) {
	list, isList := args.Value.(*hujson.Array)
	if s.opening, s.odd = args.StartOffset+1, !isList; !isList {
		return
	}
	for _, element := range list.Elements {
		s.Args, s.args = append(s.Args, textOf(&element)), append(s.args, span{element.StartOffset, element.EndOffset})
		s.odd = s.odd || element.Value.Kind() != '"'
	}
}
