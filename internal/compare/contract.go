package compare

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// An Impact is what a change in tools/list means for the server's clients.
type Impact string

// The impacts. Whatever is not provably additive or wording is breaking.
const (
	Breaking Impact = "breaking"
	Additive Impact = "additive"
	Wording  Impact = "wording"
)

// Judge tells a change in tools/list as a contract. It returns "" for any other change.
func Judge(c Change) (Impact, string) {
	if len(c.Path) < 3 || c.Path[0] != "result" || c.Path[1] != "tools" {
		return "", ""
	}
	tool, ok := c.Path[2].(Named)
	if !ok {
		return Breaking, "the list of tools changed"
	}
	impact, what := judgeTool(c, c.Path[3:])
	return impact, fmt.Sprintf("tool %s%s", tool.Value, what)
}

func judgeTool(c Change, path Path) (Impact, string) {
	switch {
	case len(path) == 0 && c.Old == Absent:
		return Additive, " is new"
	case len(path) == 0:
		return Breaking, " is gone"
	case path[0] == "description", path[0] == "title", path[0] == "icons",
		slices.Equal(path, Path{"annotations", "title"}):
		return Wording, fmt.Sprintf(": its %s changed", path.LastKey())
	case len(path) == 1 && path[0] == "outputSchema" && c.Old == Absent:
		return Additive, ": it has an output schema now"
	case len(path) > 1 && (path[0] == "inputSchema" || path[0] == "outputSchema"):
		impact, what := schemaChange{c, path[0] == "outputSchema", true, nil}.judge(path[1:])
		return impact, ": " + what
	}
	return Breaking, fmt.Sprintf(": its %v changed", path[0])
}

// A schemaChange is a change somewhere inside a tool's schema.
type schemaChange struct {
	Change
	output bool
	// direct is false under not, oneOf, if and $defs, where accepting more in one place may accept less overall.
	direct bool
	names  []string
}

func (s schemaChange) subject() string {
	noun, whole := "parameter ", "the input"
	if s.output {
		noun, whole = "output field ", "the output"
	}
	if len(s.names) == 0 {
		return whole
	}
	return noun + strings.Join(s.names, ".")
}

func (s schemaChange) judge(path Path) (Impact, string) {
	switch keyword := path[0]; {
	case keyword == "properties" && len(path) <= 2:
		return s.judgeProperty(path)
	case keyword == "properties":
		s.names = append(s.names, fmt.Sprint(path[1]))
		return s.judge(path[2:])
	case keyword == "items" && len(path) > 1:
		return s.judge(path[1:])
	case len(path) > 2 && slices.Contains([]any{"anyOf", "oneOf", "allOf", "prefixItems", "$defs", "definitions"}, keyword):
		s.direct = s.direct && (keyword == "anyOf" || keyword == "allOf" || keyword == "prefixItems")
		return s.judge(path[2:])
	case slices.Contains([]any{"description", "title", "examples", "$comment"}, keyword):
		return Wording, fmt.Sprintf("the %s of %s changed", keyword, s.subject())
	case len(path) == 1:
		return s.judgeKeyword(fmt.Sprint(keyword))
	}
	return Breaking, fmt.Sprintf("the %v of %s changed", path[0], s.subject())
}

func (s schemaChange) judgeProperty(path Path) (Impact, string) {
	added := "has new properties"
	if len(path) == 2 {
		s.names = append(s.names, fmt.Sprint(path[1]))
		added = "is new"
	}
	switch {
	case s.Old == Absent && s.direct:
		return Additive, s.subject() + " " + added
	case s.New == Absent && len(path) == 2:
		return Breaking, s.subject() + " is gone"
	}
	return Breaking, s.subject() + " changed"
}

func (s schemaChange) judgeKeyword(keyword string) (Impact, string) {
	widened, narrowed := accepts(keyword, s.New, s.Old), accepts(keyword, s.Old, s.New)
	what := fmt.Sprintf("the %s of %s changed", keyword, s.subject())
	switch {
	case keyword == "required" && !widened:
		what = fmt.Sprintf("%s now requires %s", s.subject(), rawjson.Encode(without(s.New, s.Old)))
	case keyword == "required":
		what = fmt.Sprintf("%s no longer requires %s", s.subject(), rawjson.Encode(without(s.Old, s.New)))
	case widened:
		what = fmt.Sprintf("the %s of %s was widened", keyword, s.subject())
	case narrowed:
		what = fmt.Sprintf("the %s of %s was narrowed", keyword, s.subject())
	}
	// A client may send more than it did, but must get back no more than it expects.
	if s.direct && ((widened && !s.output) || (narrowed && s.output)) {
		return Additive, what
	}
	return Breaking, what
}

// accepts reports whether a keyword with the value wide accepts all that it does with narrow.
func accepts(keyword string, wide, narrow any) bool {
	wideNumber, wideErr := strconv.ParseFloat(rawjson.ScalarText(wide), 64)
	narrowNumber, narrowErr := strconv.ParseFloat(rawjson.ScalarText(narrow), 64)
	numbers := wideErr == nil && narrowErr == nil
	switch keyword {
	case "required":
		return len(without(wide, narrow)) == 0
	case "type":
		lost := without(narrow, wide)
		integerBecameNumber := slices.Equal(lost, []any{"integer"}) && len(without("number", wide)) == 0
		return wide == Absent || (len(lost) == 0 && narrow != Absent) || integerBecameNumber
	case "enum":
		return wide == Absent || (narrow != Absent && len(without(narrow, wide)) == 0)
	case "minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties":
		return wide == Absent || (numbers && wideNumber < narrowNumber)
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties":
		return wide == Absent || (numbers && wideNumber > narrowNumber)
	case "pattern", "format", "const", "multipleOf", "uniqueItems":
		return wide == Absent
	case "additionalProperties":
		return wide == Absent || wide == true || narrow == false
	}
	return false
}

// without returns the members of a that b lacks. Each is a list, one value or Absent.
func without(a, b any) []any {
	asList := func(v any) []any {
		if list, ok := v.([]any); ok || v == Absent {
			return list
		}
		return []any{v}
	}
	others := map[uint64]bool{}
	for _, v := range asList(b) {
		others[hash(v)] = true
	}
	return slices.DeleteFunc(slices.Clone(asList(a)), func(v any) bool { return others[hash(v)] })
}
