package viewer

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

const (
	// maxWindow is the most rows that one response has.
	maxWindow = 1000
	// inlineLimit is the largest message that is sent without being asked for.
	inlineLimit = 512 << 10
)

// jsonHandler encodes what answer returns. It does so outside the lock, so that a stalled browser blocks nothing.
func jsonHandler(answer func(params url.Values) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		value, err := answer(r.URL.Query())
		switch {
		case err != nil:
			http.Error(w, err.Error(), http.StatusBadRequest)
		case value == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			w.Header().Set("Content-Type", transport.JSON)
			_ = json.NewEncoder(w).Encode(value) // a browser that has gone needs no answer
		}
	}
}

func queryOf(params url.Values) query {
	return query{
		Tape:   params.Get("tape"),
		Method: params.Get("method"),
		Tool:   params.Get("tool"),
		Status: params.Get("status"),
		Text:   params.Get("text"),
		JQ:     params.Get("jq"),
	}
}

// rows returns a window of the table, or nil if nothing has changed since the version that the page has.
func (v *Viewer) rows(params url.Values) (any, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.scan()
	selected, err := v.viewOf(queryOf(params))
	if err != nil {
		return nil, err
	}
	if params.Get("since") == strconv.Itoa(selected.version) {
		return nil, nil
	}
	start, end, found := window(selected.rows, params)
	page := pageJSON{
		Version: selected.version,
		Count:   len(selected.rows),
		Offset:  start,
		Rows:    []rowJSON{},
		Summary: selected.summary,
		Tapes:   v.tapes(),
		Found:   found,
		Dir:     string(v.dir),
	}
	for _, r := range selected.rows[start:end] {
		page.Rows = append(page.Rows, r.toJSON())
	}
	return page, nil
}

// window returns the range of rows that offset and limit ask for. If find names
// one of the rows, the range is centered on it and found is its index, or else -1.
func window(rows []*row, params url.Values) (start, end, found int) {
	start, _ = strconv.Atoi(params.Get("offset"))
	limit, _ := strconv.Atoi(params.Get("limit"))
	limit = min(max(limit, 1), maxWindow)
	found = -1
	if key := params.Get("find"); key != "" {
		found = slices.IndexFunc(rows, func(r *row) bool { return r.key() == key })
	}
	if found >= 0 {
		start = found - limit/2
	}
	start = max(0, min(start, len(rows)-limit))
	return start, min(len(rows), start+limit), found
}

func (v *Viewer) detail(params url.Values) (any, error) {
	r, err := v.find(params.Get("key"))
	if err != nil {
		return nil, err
	}
	if params.Has("whole") {
		return r.detail(tape.MaxLineSize)
	}
	return r.detail(inlineLimit)
}

func (v *Viewer) comparison(params url.Values) (any, error) {
	return v.compare(params.Get("a"), params.Get("b"))
}
