package compare

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// forms compares the values of one type in two forms.
func (f *fitter) forms(typeName string, wide, narrow *form) []misfit {
	f.steps++
	if f.isExhausted() {
		return nil
	}
	var stricter []string
	var found []misfit
	switch typeName {
	case "integer", "number":
		stricter = stricterNumber(typeName == "integer", wide, narrow)
	case "string":
		stricter = slices.Concat(stricterSize("Length", wide, narrow),
			lacking(wide, narrow, "pattern", "format", "contentEncoding", "contentMediaType"))
	case "array":
		stricter = slices.Concat(stricterSize("Items", wide, narrow), lacking(wide, narrow, "uniqueItems"))
		found = f.items(wide, narrow)
	case "object":
		stricter = stricterSize("Properties", wide, narrow)
		found = f.properties(wide, narrow)
	}
	for _, keyword := range stricter {
		found = append(found, f.stricter([]*form{wide, narrow}, keyword, twins[keyword]))
	}
	return append(found, f.conditions(typeName, wide, narrow)...)
}

// twins has the keyword that sets the same limit as another.
var twins = map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"}

// lacking returns the keywords that have a value in wide which they do not have in narrow.
func lacking(wide, narrow *form, keywords ...string) []string {
	var found []string
	for _, keyword := range keywords {
		for _, node := range wide.all(keyword) {
			isSame := func(other *schemaNode) bool { return hash(other.value) == hash(node.value) }
			if node.value != false && !slices.ContainsFunc(narrow.all(keyword), isSame) {
				found = append(found, keyword)
			}
		}
	}
	return found
}

// exactNumber returns nil for what is not a number, or is too large or too small to work with.
func exactNumber(value any) *big.Rat {
	if gojq.TypeOf(value) != "number" {
		return nil
	}
	text := rawjson.ScalarText(value)
	rough, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return nil
	}
	if rough == 0 {
		return new(big.Rat)
	}
	number, _ := new(big.Rat).SetString(text)
	return number
}

// A limit is the most that a value may be. A lower limit is kept as the most that its negative may be.
type limit struct {
	most        *big.Rat // nil if there is no limit
	isExclusive bool
}

func (l limit) isBelow(other limit) bool {
	if l.most == nil || other.most == nil {
		return l.most != nil
	}
	order := l.most.Cmp(other.most)
	return order < 0 || (order == 0 && l.isExclusive && !other.isExclusive)
}

// limitOf returns the tightest limit that a keyword and its twin set. Sign is -1 for a lower limit.
func (f *form) limitOf(keyword string, sign int64, isInteger bool) limit {
	var tightest limit
	for _, node := range f.nodes {
		own, twin := node.object()[keyword], node.object()[twins[keyword]]
		// In draft 4 the twin is a flag.
		for _, l := range []limit{{exactNumber(own), twin == true}, {exactNumber(twin), true}} {
			if l.most == nil {
				continue
			}
			l.most.Mul(l.most, big.NewRat(sign, 1))
			if isInteger {
				l = l.forIntegers()
			}
			if l.isBelow(tightest) {
				tightest = l
			}
		}
	}
	return tightest
}

func (l limit) forIntegers() limit {
	floor := new(big.Int).Div(l.most.Num(), l.most.Denom())
	if l.isExclusive && l.most.IsInt() {
		floor.Sub(floor, big.NewInt(1))
	}
	return limit{most: new(big.Rat).SetInt(floor)}
}

// maxSafeInteger is the largest integer that JSON carries reliably (RFC 7493). zod 4 writes it as every integer's limit.
const maxSafeInteger = 1<<53 - 1

func stricterNumber(isInteger bool, wide, narrow *form) []string {
	var found []string
	for i, keyword := range []string{"minimum", "maximum"} {
		sign := int64(2*i - 1)
		allowed, needed := wide.limitOf(keyword, sign, isInteger), narrow.limitOf(keyword, sign, isInteger)
		if isInteger && needed.most == nil {
			needed.most = big.NewRat(maxSafeInteger, 1)
		}
		if allowed.isBelow(needed) {
			found = append(found, keyword)
		}
	}
	var steps []*big.Rat
	if isInteger {
		steps = append(steps, big.NewRat(1, 1))
	}
	for _, node := range narrow.all("multipleOf") {
		steps = append(steps, exactNumber(node.value))
	}
	for _, node := range wide.all("multipleOf") {
		unit := exactNumber(node.value)
		isMultiple := func(step *big.Rat) bool {
			return step != nil && unit != nil && unit.Sign() != 0 && new(big.Rat).Quo(step, unit).IsInt()
		}
		if !slices.ContainsFunc(steps, isMultiple) {
			found = append(found, "multipleOf")
		}
	}
	return append(found, lacking(wide, narrow, "format")...)
}

// stricterSize compares a pair of keywords such as minLength and maxLength.
func stricterSize(suffix string, wide, narrow *form) []string {
	var found []string
	least := narrow.limitOf("min"+suffix, -1, true)
	if least.most == nil {
		least.most = new(big.Rat)
	}
	if wide.limitOf("min"+suffix, -1, true).isBelow(least) {
		found = append(found, "min"+suffix)
	}
	if wide.limitOf("max"+suffix, 1, true).isBelow(narrow.limitOf("max"+suffix, 1, true)) {
		found = append(found, "max"+suffix)
	}
	return found
}

// factsOf returns a schema that says what is known of a listed value, for the forms that may hold it.
func factsOf(value any, forms []typedForm) map[string]any {
	text, isText := value.(string)
	if !isText {
		return map[string]any{"minimum": value, "maximum": value, "multipleOf": value}
	}
	length := utf8.RuneCountInString(text)
	facts := map[string]any{"minLength": length, "maxLength": length}
	for _, form := range forms {
		for _, node := range form.all("pattern") {
			if matches(rawjson.ScalarText(node.value), text) {
				facts["pattern"] = node.value
			}
		}
	}
	return facts
}

// matches is false also for a pattern that Go cannot read.
func matches(pattern, text string) bool {
	isMatch, _ := regexp.MatchString(pattern, text)
	return isMatch
}
