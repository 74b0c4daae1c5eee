package vary

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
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
	"uuid":    uuidWithVersion("[0-9a-f]"),
	"uuid1":   uuidWithVersion("1"),
	"uuid4":   uuidWithVersion("4"),
	"uuid7":   uuidWithVersion("7"),
	"UUID":    strings.ToUpper(uuidWithVersion("[0-9a-f]")),
	"number":  `[0-9]+(?:\.[0-9]+)*`, // a fraction is found so that it can be refused
	"port":    `[0-9]+(?:\.[0-9]+)*`,
	"address": `[0-9]{1,3}(?:\.[0-9]{1,3}){3}`,
	"ipv6":    `[0-9a-fA-F]{0,4}(?::[0-9a-fA-F]{0,4}){1,6}:[0-9a-fA-F]{1,4}`,
	"mac":     `[0-9a-fA-F]{2}(?::[0-9a-fA-F]{2}){5}`,
}

// compoundShapes are the named shapes that have punctuation inside them, narrowest first.
var compoundShapes = []string{"uuid4", "uuid7", "uuid1", "uuid", "UUID", "address", "mac", "ipv6"}

func uuidWithVersion(version string) string {
	return `[0-9a-f]{8}-[0-9a-f]{4}-` + version + `[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}`
}

func namedShape(name string) idShape {
	s, _ := parseIDShape(name)
	return s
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
		names := strings.Join(slices.Sorted(maps.Keys(namedShapes)), ", ")
		return idShape{}, fmt.Errorf("vary: the shape of an id is %s, or a regular expression that needs some text, not %q", names, text)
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
	case "ipv6":
		_, err := netip.ParseAddr(value)
		return err == nil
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
