package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/mcptape/mcptape/internal/compare"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// findValues finds the numbers, and the parts of texts, that vary.
func (l *learner) findValues(t *sample, changes []compare.Change) (found, carries []finding) {
	var leaves []compare.Path
	varies := map[string]bool{}
	for _, change := range changes {
		if varies[change.Path.String()] = true; isShape(t, change) {
			l.noteState(t)
		} else {
			leaves = append(leaves, change.Path)
		}
	}
	field := map[tape.Side]string{tape.Client: "result", tape.Server: "params"}[t.Recorded.From]
	compare.Leaves(t.views[1][field], compare.Path{field}, func(path compare.Path, leaf any) {
		if _, isText := leaf.(string); isText && !varies[path.String()] && !l.comparer.Ignores(path, t.ignored) {
			leaves = append(leaves, slices.Clone(path))
		}
	})
	// A whole value is the plainest place to carry an id from, so those go first.
	slices.SortStableFunc(leaves, func(a, b compare.Path) int { return len(textAt(a, t.views[1])) - len(textAt(b, t.views[1])) })
	for _, path := range leaves {
		rule, minted := l.findAt(t, path, varies[path.String()])
		found, carries = append(found, rule...), append(carries, minted...)
	}
	return found, carries
}

func textAt(path compare.Path, view map[string]any) string {
	value, ok := path.In(view)
	if !ok {
		return ""
	}
	return rawjson.ScalarText(value)
}

// isShape reports whether a change is more than another value in the same place.
func isShape(t *sample, change compare.Change) bool {
	for end := range change.Path {
		if len(listAt(change.Path[:end], t.views[1])) != len(listAt(change.Path[:end], t.views[2])) {
			return true
		}
	}
	old, fresh := rawjson.ScalarText(change.Old), rawjson.ScalarText(change.New)
	return old == "" || fresh == "" || gojq.TypeOf(change.Old) != gojq.TypeOf(change.New) ||
		strings.Count(old, "\n") != strings.Count(fresh, "\n")
}

func (l *learner) findAt(t *sample, path compare.Path, varies bool) (rule, carries []finding) {
	recorded, a, b := textAt(path, t.views[0]), textAt(path, t.views[1]), textAt(path, t.views[2])
	carry := func(value, only, read string, touches func(any) bool, pattern string) {
		if varies && t.Recorded.From == tape.Client && l.isSentBack(t, value, path.LastKey()) {
			l.carried[value] = true
			const reason = "%s is fresh on every run, and a later request sends it back"
			carries = append(carries, finding{t, path, only, read, reason, touches, pattern})
		}
	}
	if value, _ := path.In(t.views[1]); gojq.TypeOf(value) == "number" {
		isNumber := func(v any) bool { return gojq.TypeOf(v) == "number" }
		carry(recorded, "numbers", "", isNumber, "")
		return []finding{{t, path, "numbers", `"<number>"`, "the number at %s differs between runs", isNumber, ""}}, carries
	}
	decode := ""
	if plain, ok := decodeBase64(recorded, a, b); ok {
		recorded, a, b, decode = plain[0], plain[1], plain[2], "@base64d | "
	}
	spans, reason := clockSpans(recorded, a, t.Recorded.Time, t.Live[0].Time), "the time in %s follows the clock"
	inRecording := differingSpans(a, recorded)
	if varies {
		inSecondRun := differingSpans(a, b)
		spans = union(widenNumbers(a, inSecondRun, inRecording), spans)
		inRecording = widenNumbers(a, inRecording, inSecondRun)
	}
	blanks, ok := blanksIn(a, spans, inRecording, l.unsteady(t, a))
	if !ok || len(blanks) == 0 {
		return nil, nil
	}
	touches := func(v any) bool {
		text, _ := v.(string)
		if plain, ok := decodeBase64(text); decode != "" && ok {
			text = plain[0]
		}
		return slices.ContainsFunc(blanks, func(b blank) bool { return regexp.MustCompile(b.pattern()).MatchString(text) })
	}
	if varies {
		reason = "the " + blanks[0].shape.name + " in %s differs between runs"
	}
	edit := decode + editAll(blanks)
	for _, blank := range blanks {
		// An id may have a steady part, such as "ticket:" or "/tmp/".
		isWhole := blank.end-blank.start == len(a) || (nonSpace.fits(a) && l.isSentBack(t, recorded, path.LastKey()))
		if isWhole && decode == "" {
			carry(recorded, "strings", "", touches, edit)
		} else {
			carry(blank.recorded, "strings", decode+blank.capture(), touches, edit)
		}
	}
	return []finding{{t, path, "strings", edit, reason, touches, edit}}, carries
}

// unsteady returns the parts of text that are otherwise in another checkout or run, or that are secret.
func (l *learner) unsteady(t *sample, text string) []span {
	var spans []span
	moved := t.Moved
	moved.AddText(input.Cwd(t.Recorded.Session), "")
	for _, match := range moved.Occurrences(text) {
		if len(match.Old) > 1 {
			spans = append(spans, span{start: match.Start, end: match.Start + len(match.Old)})
		}
	}
	if hidden := l.comparer.Hide(text); hidden != text {
		spans = append(spans, differingSpans(text, hidden)...)
	}
	return spans
}
