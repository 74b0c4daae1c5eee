package vary

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

type nodeKind uint8

const (
	literalNode nodeKind = iota // true, false or null
	numberNode
	stringNode
	listNode
	objectNode
)

// A node is a JSON value with its bytes, so that an edit can keep all others.
type node struct {
	kind  nodeKind
	raw   []byte
	start int // of raw in its document
	// text is a string's content, or any other scalar as it is written.
	text string
	// key is the nearest object key above the value.
	key      string
	name     *node // the key of an object's member
	children []*node
	// inner is the JSON that a string holds.
	inner *node
	// decoded is the text that a string holds in base64, once it has been asked for.
	decoded  *node
	encoding *base64.Encoding

	marks    marks    // what the rules say of a recorded value
	evidence evidence // what live runs have shown of it
}

// payloadOf returns what the server sent in a call, and the field of the call that has it.
func payloadOf(call *tape.Call) (field string, raw []byte) {
	switch {
	case call.From == tape.Server:
		return "params", call.Params
	case call.Error != nil:
		return "error", call.Error
	}
	return "result", call.Result
}

func withPayload(call *tape.Call, raw []byte) *tape.Call {
	edited := *call
	switch field, _ := payloadOf(call); field {
	case "params":
		edited.Params = raw
	case "error":
		edited.Error = raw
	default:
		edited.Result = raw
	}
	return &edited
}

func parseJSON(document []byte, key string) *node {
	s := rawjson.Scan(document)
	return parseValue(&s, document, key)
}

func parseValue(s *rawjson.Scanner, document []byte, key string) *node {
	first := s.Peek()
	n := &node{start: s.Offset(), key: key}
	switch first {
	case '{':
		n.kind = objectNode
		nameFrom := n.start
		n.raw = s.Object(func(name []byte) {
			start := nameFrom + bytes.IndexByte(document[nameFrom:], '"')
			quoted := document[start : bytes.LastIndexByte(document[:s.Offset()], '"')+1]
			nameNode := &node{kind: stringNode, raw: quoted, start: start, text: string(name), key: key}
			member := parseValue(s, document, nameNode.text)
			member.name = nameNode
			n.children = append(n.children, member)
			nameFrom = s.Offset()
		})
	case '[':
		n.kind = listNode
		n.raw = s.Array(func() { n.children = append(n.children, parseValue(s, document, key)) })
		n.nameTimeFields()
	default:
		n.setScalar(s.Value())
	}
	return n
}

// nameTimeFields gives keys to the numbers of a list such as [2026, 12, 25, 18, 39], as Java and Python print a time.
func (n *node) nameTimeFields() {
	names := []string{"year", "month", "day", "hour", "minute", "second", "nanosecond"}
	if len(n.children) < 3 || len(n.children) > len(names) {
		return
	}
	year, month := numberOrZero(string(n.children[0].raw)), numberOrZero(string(n.children[1].raw))
	if year >= 2000 && year < 2200 && month >= 1 && month <= 12 {
		for i, child := range n.children {
			child.key = names[i]
		}
	}
}

func (n *node) setScalar(raw []byte) {
	n.raw = raw
	switch {
	case rawjson.IsString(raw):
		text := rawjson.Text(raw)
		n.kind = stringNode
		n.text = string(text)
		if rawjson.IsDocument(text) {
			n.inner = parseJSON(text, n.key)
		}
	case rawjson.IsNumber(raw):
		n.kind = numberNode
		n.text = string(raw)
	default:
		n.text = string(raw)
	}
}

// opened returns the JSON that a string holds, or else the node itself.
func (n *node) opened() *node {
	if n.inner != nil {
		return n.inner
	}
	return n
}

func (n *node) isText() bool { return (n.kind == stringNode && n.inner == nil) || n.kind == numberNode }

// fromBase64 returns the readable text that a string holds in base64, or nil.
func (n *node) fromBase64() *node {
	const shortest = 8
	if n.decoded != nil || n.kind != stringNode || len(n.text) < shortest || strings.ContainsAny(n.text, " \r\n") {
		return n.decoded
	}
	isUnreadable := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding, base64.RawURLEncoding} {
		plain, err := encoding.Strict().DecodeString(n.text)
		if err == nil && utf8.Valid(plain) && !bytes.ContainsFunc(plain, isUnreadable) {
			n.encoding = encoding
			n.decoded = parseJSON(rawjson.Quote(string(plain)), n.key)
			break
		}
	}
	return n.decoded
}

// replacing returns the edit of a list or object that puts raw in place of one of its members or keys.
func (n *node) replacing(child *node, raw []byte) rawjson.Edit {
	start := child.start - n.start
	return rawjson.Edit{Start: start, End: start + len(child.raw), Text: string(raw)}
}

// eachScalar calls visit with each key and scalar, also inside JSON text.
func (n *node) eachScalar(visit func(*node)) {
	if n.name != nil {
		visit(n.name)
	}
	n = n.opened()
	if n.kind != listNode && n.kind != objectNode {
		visit(n)
	}
	for _, child := range n.children {
		child.eachScalar(visit)
	}
}

// flatListsLast returns the indexes of an object's members, with the lists of plain values at the end.
// A shuffled list of ids can be paired only after other members have shown what the ids stand for.
func (n *node) flatListsLast() []int {
	var first, last []int
	for i, child := range n.children {
		if child.kind == listNode && len(child.children) > 0 && child.children[0].isText() {
			last = append(last, i)
		} else {
			first = append(first, i)
		}
	}
	return append(first, last...)
}
