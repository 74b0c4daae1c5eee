package tape

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

var (
	errNotObject = errors.New("not a tape line")
	errNewer     = errors.New("upgrade mcptape to read it")
)

// parseAt returns raw as the line with the given number.
func parseAt(number int, raw []byte) *Line {
	line := &Line{Number: number, offset: -1}
	line.Damage = line.parse(raw)
	return line
}

// parse fills the line from raw. After an error, only Raw and what could be read of the session id are set.
func (l *Line) parse(raw []byte) error {
	l.Raw = raw
	err := l.parseFields(raw)
	if err == nil && l.latin1 {
		err = l.parseFields(decodeLatin1(raw))
	}
	if err != nil {
		*l = Line{Raw: raw, Number: l.Number, sessionID: l.sessionID, offset: -1}
	}
	return err
}

func (l *Line) parseFields(raw []byte) error {
	s := rawjson.ScanEnvelope(raw)
	if s.Peek() != '{' {
		return errNotObject
	}
	var fieldErr error
	s.Object(func(key []byte) {
		if string(key) == "msg" {
			l.Msg, l.messages = mcp.Scan(&s, l.single[:0])
			return
		}
		value := s.Value()
		if value == nil || string(value) == "null" {
			return
		}
		err := l.setField(key, value, raw)
		if err != nil && fieldErr == nil {
			fieldErr = fmt.Errorf("%q: %w", string(key), err)
		}
	})
	switch err := s.End(); {
	case err != nil:
		return err
	case l.From == "" && l.Msg != nil && l.sessionID != nil:
		return errors.New(`a line with "msg" needs "from"`)
	case l.From == "":
		l.Msg = nil
		l.messages = nil
		l.Text = nil
	}
	if !l.isTapeLine() {
		return nil // another program's line, whose fields may mean anything
	}
	return fieldErr
}

// setField takes one member of the line raw.
func (l *Line) setField(key, value, raw []byte) (err error) {
	switch string(key) {
	case "time":
		l.Time, err = parseTime(rawjson.Text(value))
	case "session":
		l.sessionID = rawjson.Text(value)
		if rawjson.IsNumber(value) {
			l.sessionID = value
		}
	case "from":
		l.From = parseSide(rawjson.Text(value))
	case "label":
		l.label = value
	case "status":
		l.status = value
	case "latency_ms":
		l.latency = value
	case "text":
		l.Text = rawjson.Text(value)
	case "base64":
		l.Text, err = base64.StdEncoding.AppendDecode([]byte{}, rawjson.Text(value))
	case "omitted":
		l.Omitted = rawjson.String(value)
	case "cut":
		l.Cut = string(value) == "true"
	case latin1Key:
		l.latin1 = string(value) == "true"
	case "http":
		l.HTTP, err = decodeAs[HTTP](value)
	case "ignore", "normalize", "carry", "vary":
		l.Rule, err = decodeRule(raw)
	case "exit":
		l.ending().Code, _ = rawjson.Int(value)
	case "signal":
		l.ending().Signal = rawjson.String(value)
	case "tape":
		return l.setHeader(value, raw)
	}
	return err
}

func (l *Line) ending() *End {
	if l.End == nil {
		l.End = &End{}
	}
	return l.End
}

func (l *Line) setHeader(value, raw []byte) (err error) {
	l.Header = &Header{}
	switch version, ok := rawjson.Int(value); {
	case !ok || version < 1:
		return fmt.Errorf("%.20s is not a format version", value)
	case version > Version:
		return fmt.Errorf("the tape has format %d, and this version knows format %d: %w", version, Version, errNewer)
	}
	l.Header, err = decodeAs[Header](raw)
	return err
}

func decodeAs[T any](raw []byte) (*T, error) {
	v := new(T)
	var wrongType *json.UnmarshalTypeError
	if errors.As(json.Unmarshal(raw, v), &wrongType) {
		return v, fmt.Errorf("%s cannot be of type %s", wrongType.Field, wrongType.Value)
	}
	return v, nil
}

// decodeRule reads a rule line. The fields that go with "vary" mean nothing on another, whatever their type.
func decodeRule(raw []byte) (*Rule, error) {
	if rawjson.Get(raw, "vary") == nil {
		return decodeAs[Rule](rawjson.Delete(raw, "call", "path", "id", "nth", "learned"))
	}
	for _, key := range []string{"id", "nth"} {
		if value := rawjson.Get(raw, key); rawjson.IsNumber(value) {
			raw = rawjson.Set(raw, rawjson.Quote(string(value)), key)
		}
	}
	return decodeAs[Rule](raw)
}

func parseSide(text []byte) Side {
	for _, side := range [...]Side{Client, Server, Stderr} {
		if string(text) == string(side) {
			return side
		}
	}
	return ""
}

func parseTime(text []byte) (at time.Time, err error) {
	if at.UnmarshalText(text) == nil {
		return at, nil
	}
	// People and log stores may write a space for the T, and a zone without a colon or none at all.
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05"} {
		at, err = time.Parse(layout, strings.Replace(string(text), " ", "T", 1))
		if err == nil {
			return at, nil
		}
	}
	return at, fmt.Errorf("%.40q is not an RFC 3339 time", text)
}

func (l *Line) isTapeLine() bool {
	return l.From != "" || l.Header != nil || l.Rule != nil || l.End != nil
}
