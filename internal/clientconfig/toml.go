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
	for parser.Reset(content); parser.NextExpression(); {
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

func keyOf(node *unstable.Node) (names []string, spans []span) {
	for steps := node.Key(); steps.Next(); {
		names, spans = append(names, string(steps.Node().Data)), append(spans, spanOf(steps.Node()))
	}
	return names, spans
}

func (r *tomlReader) keyValue(node *unstable.Node, table []string, inline bool) {
	names, spans := keyOf(node)
	path, value, last := slices.Concat(table, names), node.Value(), spans[len(spans)-1]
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
	switch s := r.server(path[1]); {
	case path[2] == "url":
		s.URL = string(value.Data)
	case path[2] == "command" && value.Kind == unstable.String:
		s.Command, s.command = string(value.Data), spanOf(value)
		key := string(r.content[spans[0].start:last.start]) + "args = "
		if s.addAt, s.addLead = s.command.end, ", "+key; !inline {
			s.addAt += bytes.IndexAny(append(slices.Clip(r.content[s.addAt:]), '\n'), "\r\n")
			s.addLead = lineEnd(r.content) + leadingSpace(lineStart(r.content, spans[0].start)) + key
		}
	case path[2] == "args":
		s.opening, s.odd = last.end+bytes.IndexByte(r.content[last.end:], '[')+1, value.Kind != unstable.Array
		for elements := value.Children(); !s.odd && elements.Next(); {
			s.Args, s.args = append(s.Args, string(elements.Node().Data)), append(s.args, spanOf(elements.Node()))
			s.odd = elements.Node().Kind != unstable.String
		}
	}
}

func (r *tomlReader) server(name string) *Server {
	i := slices.IndexFunc(r.servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		i, r.servers = len(r.servers), append(r.servers, Server{Name: name})
	}
	return &r.servers[i]
}
