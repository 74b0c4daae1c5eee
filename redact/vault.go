package redact

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/internal/subst"
	"github.com/mcptape/mcptape/tape"
)

// minTracked is the shortest value that is hidden wherever it appears. Shorter
// ones would match by chance.
const minTracked = 6

// minGiven is the same for a value that the user has named as a secret.
const minGiven = 3

// A vault is what one session has hidden so far.
type vault struct {
	triggers     *triggers
	labels       map[string]string // by value, in each of its spellings
	taken        map[string]int    // labels in use, with the last number given under each
	tracked      prefixTree        // the spellings that are hidden wherever they appear
	overflow     startFilter       // finds those of them for which triggers had no room
	values       int               // how many have been remembered
	inPrivateKey bool
	previews     map[tape.Side]*preview // of the messages that are arriving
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
		v.tracked.add(spelling)
		if !v.triggers.addKnown(spelling) {
			v.overflow.add(spelling)
		}
	}
}

var (
	likeGoJSON             = strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`)
	likeEncodeURIComponent = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
)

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
	slices.Sort(all)
	return slices.Compact(all)
}

func lowerEscapes(encoded string) string {
	parts := strings.Split(encoded, "%")
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.ToLower(parts[i][:2]) + parts[i][2:]
	}
	return strings.Join(parts, "%")
}

func (v *vault) previewOf(from tape.Side) *preview {
	if v.previews == nil {
		v.previews = map[tape.Side]*preview{}
	}
	if v.previews[from] == nil {
		v.previews[from] = &preview{strings: map[int]*longString{}}
	}
	return v.previews[from]
}
