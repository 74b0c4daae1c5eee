package filter

import (
	"slices"

	"github.com/itchyny/gojq"
)

// reach returns the fields of its input that q may look at. Decoding a payload
// costs far more than running an expression, and most expressions need none.
func reach(q *gojq.Query) fieldSet {
	switch {
	case q == nil:
		return 0
	case len(q.FuncDefs) > 0 || len(q.Patterns) > 0:
		return allFields
	case q.Term != nil:
		return termReach(q.Term)
	case q.Op == gojq.OpPipe:
		return reach(q.Left) // the right side sees only what the left gives it
	case slices.Contains(readingOperators, q.Op):
		return reach(q.Left) | reach(q.Right)
	}
	return allFields
}

var readingOperators = []gojq.Operator{
	gojq.OpComma, gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod, gojq.OpAnd, gojq.OpOr, gojq.OpAlt,
	gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe,
}

func termReach(t *gojq.Term) (fields fieldSet) {
	for _, suffix := range t.SuffixList {
		if index := suffix.Index; index != nil {
			fields |= reach(index.Start) | reach(index.End) | stringReach(index.Str)
		}
	}
	switch t.Type {
	case gojq.TermTypeNull, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNumber:
		return fields
	case gojq.TermTypeString:
		return fields | stringReach(t.Str)
	case gojq.TermTypeQuery:
		return fields | reach(t.Query)
	case gojq.TermTypeArray:
		return fields | reach(t.Array.Query)
	case gojq.TermTypeIndex:
		for i, field := range callFields {
			if field.name == t.Index.Name {
				return fields | 1<<i
			}
		}
	}
	return allFields
}

func stringReach(s *gojq.String) (fields fieldSet) {
	if s != nil {
		for _, q := range s.Queries {
			fields |= reach(q)
		}
	}
	return fields
}
