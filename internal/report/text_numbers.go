package report

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/mcptape/mcptape/internal/rawjson"
	"github.com/mcptape/mcptape/tape"
)

// A numbering follows the numbers that count up in one session.
type numbering struct {
	client, server requestCount
	exchange       int
}

// A requestCount follows the requests of one side.
type requestCount struct {
	count int
	// lastID is the id of the last request, and nextID the one that follows it.
	lastID, nextID []byte
	// places has the count at each request that has no answer yet.
	places map[*tape.Call]int
}

// withoutExchange leaves out the number of an HTTP exchange that is the next for a request, or the last for a response.
func (n *numbering) withoutExchange(line *tape.Line, fields []byte) []byte {
	if line.HTTP == nil || line.HTTP.Exchange == 0 {
		return fields
	}
	expected := n.exchange
	if line.From == tape.Client {
		expected++
		n.exchange = line.HTTP.Exchange
	}
	if line.HTTP.Exchange != expected {
		return fields
	}
	return rawjson.Set(fields, rawjson.Delete(rawjson.Get(fields, "http"), "exchange"), "http")
}

// withoutID writes "next" for the id of a request that counts on from the one before, and leaves out
// that of an answer. An answer to any request but the last says how many requests came after that one.
func (n *numbering) withoutID(part tape.Part, fields []byte) []byte {
	if part.Role != tape.Request && part.Role != tape.Answer {
		return fields
	}
	requests := &n.client
	if part.Call.From == tape.Server {
		requests = &n.server
	}
	id := rawjson.Get(part.Msg, "id")
	if part.Role == tape.Request {
		if !requests.add(part.Call, id) {
			return fields
		}
		fields = rawjson.Set(fields, rawjson.Quote("next"), "id")
		return rawjson.Set(fields, rawjson.Delete(part.Msg, "id"), "msg")
	}
	place, isKnown := requests.places[part.Call]
	if !isKnown || !bytes.Equal(id, part.Call.ID) {
		return fields
	}
	delete(requests.places, part.Call)
	if back := requests.count - place; back > 0 {
		fields = rawjson.Set(fields, []byte(strconv.Itoa(back)), "requests_since")
	}
	return rawjson.Set(fields, rawjson.Delete(part.Msg, "id"), "msg")
}

// withoutToken writes "last id" for a progress token that is the id of the client's last request, as SDKs make it.
func (n *numbering) withoutToken(fields []byte) []byte {
	for _, path := range [][]string{{"msg", "params", "_meta", "progressToken"}, {"msg", "params", "progressToken"}} {
		if token := rawjson.Get(fields, path...); token != nil && bytes.Equal(token, n.client.lastID) {
			fields = rawjson.Set(fields, rawjson.Quote("last id"), path...)
		}
	}
	return fields
}

// add notes a request, and reports whether its id is the next. The first is expected to be 1.
func (r *requestCount) add(call *tape.Call, id []byte) (isNext bool) {
	if r.places == nil {
		r.places = map[*tape.Call]int{}
		r.nextID = []byte("1")
	}
	r.count++
	r.places[call] = r.count
	r.lastID = id
	isNext = bytes.Equal(id, r.nextID)

	// An id may be a number, or a string that ends in one.
	text := bytes.TrimSuffix(id, []byte(`"`))
	stem := bytes.TrimRight(text, "0123456789")
	if number, err := strconv.Atoi(string(text[len(stem):])); err == nil {
		r.nextID = fmt.Appendf(nil, "%s%d%s", stem, number+1, id[len(text):])
	}
	return isNext
}
