package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
)

// minTracked is the shortest value that is hidden wherever it appears. Shorter
// ones would match by chance.
const minTracked = 6

// minGiven is the same for a value that the user has named as a secret.
const minGiven = 3

// A vault is what one session has hidden so far.
type vault struct {
	triggers     *triggers
	labels       map[string]string        // by value, in each of its spellings
	taken        map[string]int           // labels in use, with the last number given under each
	lengths      map[[minGiven]byte][]int // the sorted lengths of the tracked spellings, by their first bytes
	values       int                      // how many have been remembered
	inPrivateKey bool
}

// remember returns the label of value, which is new if the value is.
func (v *vault) remember(name, value string, given bool) string {
	if label, ok := v.labels[value]; ok {
		return label
	}
	base := subst.Label(name)
	label := base
	for v.taken[label] > 0 {
		v.taken[base]++
		label = base + "#" + strconv.Itoa(v.taken[base])
	}
	v.reserve(label)
	v.labels[value] = label
	v.values++
	if len(value) >= minTracked || (given && len(value) >= minGiven) {
		v.track(label, value)
	}
	return label
}

// reserve keeps a label from being given to another value.
func (v *vault) reserve(label string) {
	if v.labels == nil {
		v.labels = map[string]string{}
		v.taken = map[string]int{}
		v.lengths = map[[minGiven]byte][]int{}
	}
	v.taken[label] = max(1, v.taken[label])
}

func (v *vault) track(label, value string) {
	for _, spelling := range spellings(value) {
		if len(spelling) < min(len(value), minTracked) {
			continue
		}
		if _, ok := v.labels[spelling]; !ok {
			v.labels[spelling] = label
		}
		start := [minGiven]byte([]byte(spelling[:minGiven]))
		if i, found := slices.BinarySearch(v.lengths[start], len(spelling)); !found {
			v.lengths[start] = slices.Insert(v.lengths[start], i, len(spelling))
		}
		v.triggers.add(spelling, triggerKnown)
	}
}

// spellings returns value as it may be echoed: plain, escaped and percent-encoded.
func spellings(value string) []string {
	all := []string{value}
	if urlSafeChars.containsAll([]byte(value)) {
		return all
	}
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	escaped := unquote(string(rawjson.Quote(value)))
	query := url.QueryEscape(value)
	percent := strings.ReplaceAll(query, "+", "%20")
	likeGoJSON := strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`)
	likeEncodeURIComponent := strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	all = append(all,
		escaped,
		unquote(strconv.QuoteToASCII(value)),
		unquote(string(rawjson.Quote(escaped))), // JSON inside JSON
		strings.ReplaceAll(escaped, "/", `\/`),
		likeGoJSON.Replace(escaped),
		query,
		percent,
		lowerEscapes(query),
		lowerEscapes(percent),
		url.PathEscape(value),
		url.UserPassword("", value).String()[1:],
		strings.ReplaceAll(percent, "%2F", "/"),
		likeEncodeURIComponent.Replace(percent),
	)
	if decoded, err := url.PathUnescape(value); err == nil {
		all = append(all, decoded)
	}
	return all
}

func lowerEscapes(encoded string) string {
	parts := strings.Split(encoded, "%")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.ToLower(parts[i][:2]) + parts[i][2:]
	}
	return strings.Join(parts, "%")
}

// knownLength returns the length of the longest tracked value that text starts with.
func (v *vault) knownLength(text []byte) int {
	if len(text) < minGiven {
		return 0
	}
	for _, length := range slices.Backward(v.lengths[[minGiven]byte(text)]) {
		if length <= len(text) && v.labels[string(text[:length])] != "" {
			return length
		}
	}
	return 0
}
