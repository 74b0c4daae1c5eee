package filter

import (
	"fmt"
	"slices"
	"sync"
)

// keyRules are the keys and dotted paths to ignore, each as its steps. Nil has none.
type keyRules struct {
	paths *list[[]string]
	// byLastStep is built when it is first needed, so that adding a rule copies nothing.
	byLastStep func() map[string][][]string
}

func (k *keyRules) with(steps []string) *keyRules {
	var paths *list[[]string]
	if k != nil {
		paths = k.paths
	}
	paths = paths.with(steps)
	return &keyRules{paths, sync.OnceValue(func() map[string][][]string {
		index := map[string][][]string{}
		for _, dotted := range paths.items() {
			last := dotted[len(dotted)-1]
			index[last] = append(index[last], dotted)
		}
		return index
	})}
}

func (k *keyRules) cover(path []any) bool {
	if k == nil || len(path) == 0 {
		return false
	}
	index := k.byLastStep()
	matches := func(dotted []string) bool { return endsWith(path, dotted) }
	return slices.ContainsFunc(index[stepText(path[len(path)-1])], matches) || slices.ContainsFunc(index["*"], matches)
}

func stepText(step any) string {
	if key, ok := step.(string); ok {
		return key
	}
	return fmt.Sprint(step)
}

func endsWith(path []any, dotted []string) bool {
	for i, step := range slices.Backward(path) {
		want := dotted[len(dotted)-1]
		if want == "*" || want == stepText(step) {
			dotted = dotted[:len(dotted)-1]
			if len(dotted) == 0 {
				return true
			}
			continue
		}
		// Only an index may be left out, and not at the end of the path.
		_, isIndex := step.(int)
		if !isIndex || i == len(path)-1 {
			return false
		}
	}
	return false
}
