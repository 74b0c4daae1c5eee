package subst

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// A server asks for input with an object of questions, inputRequests, and the client replies under
// the same keys in inputResponses. The keys are the server's own ids, and may be fresh on each run.

// A member is a question or a reply, with its key.
type member struct {
	key   string
	value []byte
}

func membersOf(object []byte) (members []member) {
	for key, value := range rawjson.Members(object) {
		members = append(members, member{key, value})
	}
	return members
}

// A likeness returns the same text for two members that may be paired.
type likeness func(member) string

func byKey(m member) string           { return m.key }
func byContent(m member) string       { return strconv.FormatUint(rawjson.Hash(m.value), 16) }
func byKeyAndContent(m member) string { return byContent(m) + " " + m.key }
func byWording(m member) string       { return Wording(string(rawjson.Encode(rawjson.Decode(m.value)))) }
func byMethod(m member) string        { return rawjson.GetString(m.value, "method") }
func byOrder(member) string           { return "" }

func byForm(m member) string {
	return byMethod(m) + byContent(member{value: rawjson.Get(m.value, "params", "requestedSchema")})
}

var varyingWord = regexp.MustCompile(`[\w.:+-]*\d[\w.:+-]*|` +
	`\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M)\b|\s`)

// Wording returns text without its spaces, and without the words that look like a number, a time or an id.
// It helps to find a text's counterpart in another run, and never shows that the two are equal.
func Wording(text string) string { return varyingWord.ReplaceAllString(text, "") }

// pairMembers returns the live key for each recorded one that has a counterpart. It tries one likeness after another.
func pairMembers(recorded, live []member, likenesses ...likeness) map[string]string {
	liveKeys, isTaken := map[string]string{}, map[string]bool{}
	for _, like := range likenesses {
		free := map[string][]string{}
		for _, m := range live {
			if !isTaken[m.key] {
				text := like(m)
				free[text] = append(free[text], m.key)
			}
		}
		for _, m := range recorded {
			if _, isPaired := liveKeys[m.key]; isPaired {
				continue
			}
			if text := like(m); len(free[text]) > 0 {
				liveKeys[m.key] = free[text][0]
				isTaken[free[text][0]] = true
				free[text] = free[text][1:]
			}
		}
	}
	return liveKeys
}

// pairQuestions returns the live key for each recorded question that is asked again.
func (t Table) pairQuestions(recorded, live []byte) map[string]string {
	questions := membersOf(recorded)
	for i, question := range questions {
		questions[i].value = t.JSON(question.value)
	}
	return pairMembers(questions, membersOf(live), byKeyAndContent, byContent, byWording, byKey, byForm, byMethod, byOrder)
}

// AddQuestions notes under which live key each question of a recorded result is asked.
func (t *Table) AddQuestions(recordedResult, liveResult []byte) {
	recorded := mcp.InputRequests(recordedResult)
	if recorded == nil {
		return
	}
	liveKeys := t.pairQuestions(recorded, mcp.InputRequests(liveResult))
	conversation := conversationOf(recordedResult)
	for key := range rawjson.Members(recorded) {
		t.opaque = t.opaque.with(pair{old: questionKey(conversation, key), new: liveKeys[key]})
		t.opaque = t.opaque.with(pair{old: questionKey("", key), new: liveKeys[key]})
	}
}

// conversationOf tells apart the calls that wait for input at the same time, and may use the same keys.
func conversationOf(payload []byte) string {
	return mcp.IDKey(rawjson.Get(payload, "taskId")) + mcp.IDKey(rawjson.Get(payload, "requestState"))
}

func questionKey(conversation, key string) string {
	return "inputRequests " + strconv.Quote(conversation) + key
}

// liveKeysOf returns the live key for each reply in recorded params whose question was asked again.
func (t Table) liveKeysOf(recordedParams []byte) map[string]string {
	liveKeys := map[string]string{}
	conversation := conversationOf(recordedParams)
	for key := range rawjson.Members(rawjson.Get(recordedParams, "inputResponses")) {
		pairs := t.opaque.pairsOf(questionKey(conversation, key))
		if pairs == nil {
			pairs = t.opaque.pairsOf(questionKey("", key))
		}
		if pairs != nil && pairs.new != "" {
			liveKeys[key] = pairs.new
		}
	}
	return liveKeys
}

// WithRecordedQuestions returns a live result whose questions have the keys of their recorded counterparts.
func (t Table) WithRecordedQuestions(recordedResult, liveResult []byte) []byte {
	live := mcp.InputRequests(liveResult)
	if live == nil {
		return liveResult
	}
	liveKeys := t.pairQuestions(mcp.InputRequests(recordedResult), live)
	return renameKeys(liveResult, "inputRequests", inverted(liveKeys))
}

// WithRecordedReplies returns live params whose replies have the keys of the recorded ones to the same questions.
func (t Table) WithRecordedReplies(recordedParams, liveParams []byte) []byte {
	if t.opaque == nil {
		return liveParams
	}
	return renameKeys(liveParams, "inputResponses", inverted(t.liveKeysOf(recordedParams)))
}

// WithAskedKeys returns the params of a script's request with its replies under the keys that a
// result asked for. A script cannot know fresh keys, so it replies in the order of the questions.
func WithAskedKeys(params, result []byte) []byte {
	replies, questions := membersOf(rawjson.Get(params, "inputResponses")), membersOf(mcp.InputRequests(result))
	return renameKeys(params, "inputResponses", pairMembers(replies, questions, byKey, byOrder))
}

func inverted(keys map[string]string) map[string]string {
	inverse := map[string]string{}
	for from, to := range keys {
		inverse[to] = from
	}
	return inverse
}

// renameKeys renames the keys of the object in a payload's field.
// A key without a new name stays, but is made longer if another key has taken its name.
func renameKeys(payload []byte, field string, names map[string]string) []byte {
	if len(names) == 0 {
		return payload
	}
	members := membersOf(rawjson.Get(payload, field))
	isTaken := map[string]bool{}
	for _, m := range members {
		if name, ok := names[m.key]; ok {
			isTaken[name] = true
		}
	}
	var object []byte
	hasChanged := false
	for _, m := range members {
		name, ok := names[m.key]
		if !ok {
			name = m.key
			for isTaken[name] {
				name += "_"
			}
			isTaken[name] = true
		}
		hasChanged = hasChanged || name != m.key
		object = rawjson.AppendQuote(append(object, ','), name)
		object = append(append(object, ':'), m.value...)
	}
	if !hasChanged {
		return payload
	}
	return rawjson.Replace(payload, slices.Concat([]byte("{"), object[1:], []byte("}")), field)
}
