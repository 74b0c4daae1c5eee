package replay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/mcptape/mcptape/internal/mcp"
)

// These limits are in docs/replay.md. They only affect which name an error suggests.
const (
	// comparedLabels is how many of the labels that start most alike, and of those that end most alike, are compared.
	comparedLabels = 32
	// maxLabelBytes bounds the edit distance between labels, which takes quadratic time.
	maxLabelBytes = 200
)

// labelLists has the tape's labels, to suggest one for a label that is not there.
type labelLists struct {
	all      *labelList
	byMethod map[string]*labelList
}

// A labelList has the same labels in two orders.
type labelList struct{ byStart, byEnd []string }

func newLabelList(labels []string) *labelList {
	return &labelList{slices.Sorted(slices.Values(labels)), slices.SortedFunc(slices.Values(labels), compareEnds)}
}

// compareEnds compares two texts as if they were written backwards.
func compareEnds(a, b string) int {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if order := cmp.Compare(a[len(a)-i], b[len(b)-i]); order != 0 {
			return order
		}
	}
	return len(a) - len(b)
}

func listLabels(entries []*entry) *labelLists {
	methods := map[string]string{}
	for _, e := range entries {
		methods[e.label] = e.method
	}
	byMethod := map[string][]string{}
	for label, method := range methods {
		byMethod[method] = append(byMethod[method], label)
	}
	lists := &labelLists{newLabelList(slices.Collect(maps.Keys(methods))), map[string]*labelList{}}
	for method, labels := range byMethod {
		lists.byMethod[method] = newLabelList(labels)
	}
	return lists
}

// nearest returns the label that takes the fewest edits to become wanted.
func (l *labelList) nearest(wanted string) (best string) {
	labels := slices.Concat(labelsAround(l.byStart, wanted, strings.Compare), labelsAround(l.byEnd, wanted, compareEnds))
	slices.Sort(labels)
	shorten := func(label string) string { return label[:min(len(label), maxLabelBytes)] }
	var fewest int
	for i, label := range slices.Compact(labels) {
		if edits := levenshtein.ComputeDistance(shorten(label), shorten(wanted)); i == 0 || edits < fewest {
			best = label
			fewest = edits
		}
	}
	return best
}

func labelsAround(sorted []string, wanted string, order func(a, b string) int) []string {
	at, _ := slices.BinarySearchFunc(sorted, wanted, order)
	start := max(0, min(at-comparedLabels/2, len(sorted)-comparedLabels))
	return sorted[start:min(start+comparedLabels, len(sorted))]
}

// unknownLabel returns the miss for a method, tool, prompt or resource that is not on the tape.
func (c *Client) unknownLabel(r request) *miss {
	s := c.server
	if s.labels == nil {
		s.labels = listLabels(s.entries)
	}
	labels := s.labels.byMethod[r.Method]
	code := mcp.CodeInvalidParams
	path := ".params.name"
	switch {
	case labels == nil:
		labels = s.labels.all
		code = mcp.CodeMethodNotFound
		path = ".method"
	case strings.HasPrefix(r.Method, "resources/"):
		path = ".params.uri"
	}
	nearest := labels.nearest(r.Label)
	why := fmt.Sprintf("not on the tape; the nearest is %s, which differs at %s", nearest, path)
	return &miss{code: code, why: why, nearLabel: nearest}
}
