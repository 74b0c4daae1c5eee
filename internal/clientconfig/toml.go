package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlReader struct {
	content []byte
	servers []Server
}

// parseTOML finds mcp_servers.NAME, whether it is written as a table, with dotted keys, or inline.
func parseTOML(content []byte) ([]Server, error) {
	if err := toml.Unmarshal(content, new(map[string]any)); err != nil {
		if decodeErr, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := decodeErr.Position()
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	r := &tomlReader{content: content}
	var parser unstable.Parser
	var table []string
	parser.Reset(content)
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			table, _ = keyOf(node)
		case unstable.KeyValue:
			r.keyValue(node, table, false)
		}
	}
	return r.servers, parser.Error()
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

// keyOf returns the parts of a dotted key.
func keyOf(node *unstable.Node) (names []string, spans []span) {
	for steps := node.Key(); steps.Next(); {
		names = append(names, string(steps.Node().Data))
		spans = append(spans, spanOf(steps.Node()))
	}
	return names, spans
}

func (r *tomlReader) keyValue(node *unstable.Node, table []string, inline bool) {
	names, spans := keyOf(node)
	path := slices.Concat(table, names)
	value := node.Value()
	if value.Kind == unstable.InlineTable {
		for children := value.Children(); children.Next(); {
			if children.Node().Kind == unstable.KeyValue {
				r.keyValue(children.Node(), path, true)
			}
		}
	}
	if len(path) != 3 || path[0] != "mcp_servers" {
		return
	}
	s := r.server(path[1])
	switch {
	case path[2] == "url":
		s.URL = string(value.Data)
	case path[2] == "command" && value.Kind == unstable.String:
		r.readCommand(s, spans, value, inline)
	case path[2] == "args":
		r.readArgs(s, spans, value)
	}
}

func (r *tomlReader) readCommand(s *Server, key []span, value *unstable.Node, inline bool) {
	s.Command = string(value.Data)
	s.commandSpan = spanOf(value)
	// If the key is "notes.command", then args must be added as "notes.args".
	keyStart := key[0].start
	argsKey := string(r.content[keyStart:key[len(key)-1].start]) + "args = "
	if inline {
		s.newArgsAt = s.commandSpan.end
		s.newArgsPrefix = ", " + argsKey
		return
	}
	s.newArgsAt = endOfLine(r.content, s.commandSpan.end)
	s.newArgsPrefix = lineEnd(r.content) + leadingSpace(lineBefore(r.content, keyStart)) + argsKey
}

func (r *tomlReader) readArgs(s *Server, key []span, value *unstable.Node) {
	keyEnd := key[len(key)-1].end
	s.argsStart = keyEnd + bytes.IndexByte(r.content[keyEnd:], '[') + 1
	s.hasBadArgs = value.Kind != unstable.Array
	elements := value.Children()
	for !s.hasBadArgs && elements.Next() {
		element := elements.Node()
		s.Args = append(s.Args, string(element.Data))
		s.argSpans = append(s.argSpans, spanOf(element))
		s.hasBadArgs = element.Kind != unstable.String
	}
}

// server returns the server with a name, which it adds if it is new.
func (r *tomlReader) server(name string) *Server {
	i := slices.IndexFunc(r.servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		i = len(r.servers)
		r.servers = append(r.servers, Server{Name: name})
	}
	return &r.servers[i]
}
