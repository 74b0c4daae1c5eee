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
	// The parser recurses without a limit.
	brackets := bytes.Count(content, []byte("[")) + bytes.Count(content, []byte("{"))
	if brackets > 1<<20 {
		return nil, errors.New("the file is too large to be a configuration")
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
		table := member(&project.Value, "mcpServers")
		servers = append(servers, serversIn(content, table, textOf(&project.Name))...)
	}
	return servers, nil
}

func members(v *hujson.Value) []hujson.ObjectMember {
	if v == nil {
		return nil
	}
	if object, ok := v.Value.(*hujson.Object); ok {
		return object.Members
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
		s := Server{Name: textOf(&entry.Name), Project: project, URL: textOf(member(&entry.Value, "url"))}
		if command := member(&entry.Value, "command"); command != nil {
			s.readJSONCommand(content, command)
		}
		if args := member(&entry.Value, "args"); args != nil {
			s.readJSONArgs(args)
		}
		servers = append(servers, s)
	}
	return servers
}

func (s *Server) readJSONCommand(content []byte, command *hujson.Value) {
	s.Command = textOf(command)
	s.commandSpan = span{command.StartOffset, command.EndOffset}
	s.newArgsAt = command.EndOffset
	s.newArgsPrefix = `, "args": `
	line := lineBefore(content, command.StartOffset)
	startsLine := strings.HasPrefix(strings.TrimSpace(line), `"command"`)
	if startsLine {
		s.newArgsPrefix = "," + lineEnd(content) + leadingSpace(line) + `"args": `
	}
}

func (s *Server) readJSONArgs(args *hujson.Value) {
	s.argsStart = args.StartOffset + 1
	list, isList := args.Value.(*hujson.Array)
	if !isList {
		s.hasBadArgs = true
		return
	}
	for _, element := range list.Elements {
		s.Args = append(s.Args, textOf(&element))
		s.argSpans = append(s.argSpans, span{element.StartOffset, element.EndOffset})
		if element.Value.Kind() != '"' {
			s.hasBadArgs = true
		}
	}
}
