package tape

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/mcptape/mcptape/internal/rawjson"
)

var errHasNUL = fmt.Errorf("%w: it has NUL bytes, and UTF-16 needs a byte-order mark", ErrNotTape)

// damaged handles a line that could not be read in any way.
func (r *Reader) damaged(line *Line) error {
	switch {
	case errors.Is(line.Damage, rawjson.ErrTooDeep), errors.Is(line.Damage, errNewer):
		return r.errorAt(line, line.Damage)
	case r.isConflictMarker(line.Raw):
		line.Damage = ErrConflict
		if err := r.reportConflict(line); err != nil {
			return err
		}
	case !r.started && !looksLikeTapeLine(line.Raw):
		r.notePreamble(line)
		return r.skipText(line)
	case errors.Is(line.Damage, rawjson.ErrTruncated):
		if err := r.settleTorn(line); err != nil {
			return err
		}
		r.torn[string(line.sessionID)] = line
	default:
		if err := r.reportDamage(line); err != nil {
			return err
		}
	}
	r.started = true
	if !r.yield(line) {
		return errStopped
	}
	return nil
}

// notePreamble notes text that comes before the first tape line.
func (r *Reader) notePreamble(line *Line) {
	if bytes.IndexByte(line.Raw, 0) >= 0 {
		r.notTape = errHasNUL
	} else if r.notTape == nil {
		r.notTape = ErrNotTape
	}
}

func (r *Reader) skipText(line *Line) error {
	if r.KeepText && !r.yield(line) {
		return errStopped
	}
	return nil
}

func (r *Reader) reportDamage(line *Line) error {
	err := r.errorAt(line, fmt.Errorf("damaged line: %w", line.Damage))
	if r.Strict {
		return err
	}
	r.warn(err)
	return nil
}

// settleTorn reports a torn line once another line with its session id follows. If that
// line is a header, the torn line ended its session and gets a warning. Otherwise it is damage.
func (r *Reader) settleTorn(next *Line) error {
	if len(r.torn) == 0 {
		return nil
	}
	torn := r.torn[string(next.sessionID)]
	if torn == nil {
		return nil
	}
	delete(r.torn, string(next.sessionID))
	if next.Header == nil {
		return r.reportDamage(torn)
	}
	r.warnTorn(torn)
	return nil
}

func (r *Reader) warnTorn(line *Line) {
	r.warn(r.errorAt(line, errors.New("the session's last line is cut short, and was left out")))
}

func (r *Reader) errorAt(line *Line, err error) error { return &Error{r.name, line.Number, err} }

func (r *Reader) warn(err error) {
	if r.Warn != nil {
		r.Warn(err)
	}
}
