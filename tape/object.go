package tape

import (
	"strconv"
	"time"

	"github.com/mcptape/mcptape/internal/rawjson"
)

// An object appends the members of a JSON object, leaving out empty ones.
type object struct {
	buf   []byte
	empty int // len(buf) while there are no members
}

func openObject(dst []byte) object { return object{append(dst, '{'), len(dst) + 1} }

func (o *object) close() []byte { return append(o.buf, '}') }

func (o *object) comma() []byte {
	if len(o.buf) > o.empty {
		return append(o.buf, ',')
	}
	return o.buf
}

func (o *object) key(key string) []byte {
	buf := append(o.comma(), '"')
	buf = append(buf, key...)
	return append(buf, '"', ':')
}

func (o *object) raw(key string, value []byte) {
	if value != nil {
		o.buf = append(o.key(key), value...)
	}
}

func (o *object) text(key, value string) {
	if value != "" {
		o.buf = rawjson.AppendQuote(o.key(key), value)
	}
}

func (o *object) int(key string, value int) { o.buf = strconv.AppendInt(o.key(key), int64(value), 10) }

// time appends value in TimeLayout. It formats the fraction itself, because
// package time has a fast path only for RFC3339.
func (o *object) time(key string, value time.Time) {
	buf := append(o.key(key), '"')
	buf = value.UTC().AppendFormat(buf, time.RFC3339)
	point := len(buf) - len("Z")
	// Adding a million pads the microseconds with zeros. Its leading 1 becomes the point.
	buf = strconv.AppendInt(buf[:point], int64(1_000_000+value.Nanosecond()/1000), 10)
	buf[point] = '.'
	buf = append(buf, 'Z', '"')
	o.buf = buf
}

// inline appends the fields of a struct as members of this object.
func (o *object) inline(fields any) {
	if encoded := rawjson.Marshal(fields); len(encoded) > len("{}") {
		o.buf = append(o.comma(), encoded[1:len(encoded)-1]...)
	}
}

func milliseconds(d time.Duration) []byte {
	return strconv.AppendFloat(make([]byte, 0, 16), float64(d.Microseconds())/1000, 'f', -1, 64)
}
