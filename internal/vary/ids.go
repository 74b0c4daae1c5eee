package vary

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/mcptape/mcptape/internal/subst"
)

// An idShape is what a fresh id looks like: one of namedShapes, or a regular expression.
type idShape struct {
	text    string
	pattern *regexp.Regexp
}

var namedShapes = map[string]string{
	"uuid":    `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`,
	"uuid4":   `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}`,
	"UUID":    `[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}`,
	"number":  `[0-9]+(?:\.[0-9]+)*`, // a fraction is found so that it can be refused
	"port":    `[0-9]+(?:\.[0-9]+)*`,
	"address": addressPattern,
}

// compiledShapes has the idShape for each text, since every session of a tape repeats the same rules.
var compiledShapes sync.Map

func parseIDShape(text string) (idShape, error) {
	if known, ok := compiledShapes.Load(text); ok {
		return known.(idShape), nil
	}
	source, isNamed := namedShapes[text]
	if !isNamed {
		source = text
	}
	pattern, err := regexp.Compile(source)
	if err != nil || pattern.MatchString("") {
		const expected = "uuid, uuid4, UUID, number, port, address, or a regular expression that needs some text"
		return idShape{}, fmt.Errorf("vary: the shape of an id is %s, not %q", expected, text)
	}
	pattern.Longest()
	compiledShapes.Store(text, idShape{text, pattern})
	return idShape{text, pattern}, nil
}

func (s idShape) String() string { return "id " + s.text }
func (s idShape) Shape() string  { return s.String() }

// Find skips what is only a part of a longer word.
func (s idShape) Find(text string) []span {
	_, isNamed := namedShapes[s.text]
	continues := func(r rune) bool {
		isJoiner := r == '_' || r == '-'
		return isAlphanumeric(r) || (isJoiner && !isNamed && s.hasInClass(r))
	}
	var spans []span
	for _, match := range s.pattern.FindAllStringIndex(text, -1) {
		found := span{Start: match[0], End: match[1]}
		if standsAlone(text, found, continues) && s.isInRange(text[found.Start:found.End]) {
			spans = append(spans, found)
		}
	}
	return spans
}

// hasInClass reports whether the pattern's class of characters ends in "_" or "_-", as a learned one does that allows them.
func (s idShape) hasInClass(joiner rune) bool {
	return strings.Contains(s.text, "_-]") || (joiner == '_' && strings.Contains(s.text, "_]"))
}

func (s idShape) isInRange(value string) bool {
	switch s.text {
	case "number":
		return isDigits(value)
	case "port":
		port, err := strconv.ParseUint(value, 10, 16)
		return err == nil && port > 0
	}
	return true
}

// A secret is a value that the server mints and the tape has a placeholder for. Its rule only carries it.
type secret struct{}

func (secret) String() string { return "secret" }
func (secret) Shape() string  { return "secret" }

// Find returns the placeholders, since a live secret has no shape.
func (secret) Find(text string) []span {
	literals, labels := subst.SplitAtPlaceholders(text)
	var spans []span
	end := 0
	for i, label := range labels {
		start := end + len(literals[i])
		end = start + len(subst.Placeholder(label))
		spans = append(spans, span{Start: start, End: end})
	}
	return spans
}
