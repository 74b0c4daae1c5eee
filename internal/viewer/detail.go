package viewer

import "github.com/mcptape/mcptape/tape"

// detail loads a row's messages from the tape. One that is longer than limit is described without its text.
func (r *row) detail(limit int) (detailJSON, error) {
	detail := detailJSON{Row: r.toJSON(), Parts: []partJSON{}}
	add := func(title string, part tape.Part) {
		if part.Line != nil {
			detail.Parts = append(detail.Parts, describePart(title, part.Line, r.textOf(part), limit))
		}
	}
	if r.kind != kindCall {
		part, err := r.line.Load()
		if err != nil {
			return detailJSON{}, err
		}
		add("Line", part)
		return detail, nil
	}
	call, err := r.call.Load()
	if err != nil {
		return detailJSON{}, err
	}
	add("Request", call.Request)
	add("Answer", call.Answer)
	return detail, nil
}

func (r *row) textOf(part tape.Part) []byte {
	switch {
	case part.Msg != nil:
		return part.Msg
	case part.Line.Text != nil || r.kind == kindCall:
		return part.Line.Text
	}
	return part.Line.Raw
}

func describePart(title string, line *tape.Line, text []byte, limit int) partJSON {
	part := partJSON{Title: title, Line: line.Number, HTTP: line.HTTP, Size: len(text)}
	if line.Omitted != "" {
		part.Title += ", without " + line.Omitted
	}
	if !line.Time.IsZero() {
		part.Time = line.Time.UTC().Format(tape.TimeLayout)
	}
	if len(text) <= limit {
		part.Text = new(string(text))
	}
	return part
}
