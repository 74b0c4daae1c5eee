package rawjson

import (
	"hash/maphash"
	"math/big"
	"strings"
)

var seed = maphash.MakeSeed()

// Hash returns a number that is the same for equal JSON values, whatever their
// key order, spacing, escapes and number spelling. It differs between processes.
func Hash(raw []byte) uint64 {
	s := Scan(raw)
	return hashValue(&s)
}

func hashValue(s *Scanner) uint64 {
	var sum uint64
	switch s.Peek() {
	case '{':
		s.Object(func(key []byte) { sum += mix(maphash.Bytes(seed, key), hashValue(s)) })
		return mix('{', sum)
	case '[':
		s.Array(func() { sum = mix(sum, hashValue(s)) })
		return mix('[', sum)
	}
	switch raw := s.Value(); {
	case IsString(raw):
		return mix('"', maphash.Bytes(seed, Text(raw)))
	case IsNumber(raw):
		return maphash.String(seed, CanonicalNumber(string(raw)))
	default:
		return maphash.Bytes(seed, raw)
	}
}

func mix(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// CanonicalNumber returns one spelling for all JSON numbers of the same exact
// value. It never expands a large exponent, so 1e999999999 costs nothing.
func CanonicalNumber(number string) string {
	const mostZeros = 30 // an integer that ends in more zeros than this gets an exponent
	isInteger := !strings.ContainsFunc(number, func(r rune) bool { return r == '.' || r == 'e' || r == 'E' })
	if isInteger && len(number) <= mostZeros && number != "-0" {
		return number
	}
	mantissa, exponentText, _ := strings.Cut(strings.ToLower(number), "e")
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return "0"
	}
	exponent := big.NewInt(int64(len(padded) - len(digits) - len(fraction)))
	if len(exponentText) > 100 {
		return number
	}
	if given, ok := new(big.Int).SetString(exponentText, 10); ok {
		exponent.Add(exponent, given)
	}
	if negative {
		digits = "-" + digits
	}
	if exponent.Sign() >= 0 && exponent.Cmp(big.NewInt(mostZeros)) <= 0 {
		return digits + strings.Repeat("0", int(exponent.Int64()))
	}
	return digits + "e" + exponent.String()
}
