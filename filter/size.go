package filter

import (
	"errors"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// elementSize is the bytes that an array takes for each element.
const elementSize = 16

// sizeChecks are the functions that guard puts into an expression. Each passes a value on, or
// gives errTooBig. jq cannot spell their names, so no expression can redefine them.
func sizeChecks() []gojq.CompilerOption {
	return []gojq.CompilerOption{
		gojq.WithFunction("%factors", 2, 2, checkFactors),
		gojq.WithFunction("%division", 2, 2, checkDivision),
		gojq.WithFunction("%joiner", 1, 1, checkJoiner),
		gojq.WithFunction("%splitter", 1, 1, checkSplitter),
		inputCheck("%fits", fitsInMemory),
		inputCheck("%indexes", indexesFit),
		inputCheck("%event", eventFits),
		inputCheck("%characters", charactersFit),
		inputCheck("%rows", rowsFit),
	}
}

func inputCheck(name string, isSmall func(any) bool) gojq.CompilerOption {
	return gojq.WithFunction(name, 0, 0, func(v any, _ []any) any { return passIf(isSmall(v), v) })
}

func passIf(isSmall bool, v any) any {
	if !isSmall {
		return errTooBig
	}
	return v
}

// checkFactors refuses to repeat a string too often, and to merge objects that share memory.
func checkFactors(_ any, factors []any) any {
	for i, factor := range factors {
		text, isString := factor.(string)
		other := factors[1-i]
		if isString && float64(len(text))*magnitude(other) > memoryLimit {
			return errTooBig
		}
	}
	_, isMerge := factors[1].(map[string]any)
	return passIf(!isMerge || fitsInMemory(factors[1]), []any{factors[0], factors[1]})
}

func checkDivision(_ any, operands []any) any {
	return passIf(piecesFit(operands[0], operands[1]), []any{operands[0], operands[1]})
}

func checkSplitter(text any, args []any) any { return passIf(piecesFit(text, args[0]), args[0]) }

func checkJoiner(list any, args []any) any {
	separator, _ := args[0].(string)
	count := 0
	switch list := list.(type) {
	case []any:
		count = len(list)
	case map[string]any:
		count = len(list)
	}
	return passIf(hasRoomFor(count*len(separator)) && fitsInMemory(list), args[0])
}

// piecesFit reports whether there is room for the array that splitting a string gives.
func piecesFit(whole, separator any) bool {
	text, _ := whole.(string)
	between, _ := separator.(string)
	return hasRoomFor(strings.Count(text, between) * elementSize)
}

func charactersFit(text any) bool { return piecesFit(text, "") }

// rowsFit reports whether there is room to transpose a table, which pads each row to the longest.
func rowsFit(table any) bool {
	rows, _ := table.([]any)
	longest := 0
	for _, row := range rows {
		cells, _ := row.([]any)
		longest = max(longest, len(cells))
	}
	return hasRoomFor(len(rows) * longest * elementSize)
}

// indexesFit is false if assigning to a path would create huge arrays.
func indexesFit(path any) bool {
	steps, _ := path.([]any)
	sum := 0.0
	for _, step := range steps {
		if index := magnitude(step); index > 0 {
			sum += index
		}
	}
	return sum <= maxIndex
}

// eventFits is indexesFit for the [path, value] that fromstream takes.
func eventFits(event any) bool {
	pair, _ := event.([]any)
	return len(pair) == 0 || indexesFit(pair[0])
}

func magnitude(v any) float64 {
	if gojq.TypeOf(v) != "number" {
		return 0
	}
	n, _ := strconv.ParseFloat(string(rawjson.Encode(v)), 64)
	return n
}

// hasRoomFor reports whether one step may take that many bytes. It asks for the heap's size only if it must.
func hasRoomFor(bytes int) bool { return bytes <= memoryLimit || bytes <= allowedGrowth(heapSize()) }

// fitsInMemory reports whether there is room for v once nothing in it is shared.
func fitsInMemory(v any) bool {
	return fits(v, new(memoryLimit), 0) || fits(v, new(allowedGrowth(heapSize())), 0)
}

// errorFits is false for error(v) with a huge v, which the message would spell out.
func errorFits(err error) bool {
	thrown, ok := errors.AsType[gojq.ValueError](err)
	return !ok || fitsInMemory(thrown.Value())
}

// fits subtracts the encoded size of v from budget, and reports whether the budget
// covers it. jq values share memory, so a small value can encode to terabytes.
func fits(v any, budget *int, depth int) bool {
	*budget -= elementSize
	switch v := v.(type) {
	case string:
		*budget -= len(v)
	case []any:
		for _, element := range v {
			if !fits(element, budget, depth+1) {
				return false
			}
		}
	case map[string]any:
		for key, member := range v {
			*budget -= len(key)
			if !fits(member, budget, depth+1) {
				return false
			}
		}
	}
	return *budget >= 0 && depth <= 2*rawjson.MaxDepth
}
