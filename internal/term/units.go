package term

import (
	"fmt"
	"time"
)

// Duration formats a latency in about three digits.
func Duration(d time.Duration) string {
	ms := float64(d) / float64(time.Millisecond)
	switch {
	case ms < 0.995:
		return fmt.Sprintf("%.2fms", ms)
	case ms < 99.95:
		return fmt.Sprintf("%.1fms", ms)
	case ms < 999.5:
		return fmt.Sprintf("%.0fms", ms)
	case d < 100*time.Second:
		return fmt.Sprintf("%.2fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// LatencyOf returns a latency in milliseconds, as JSON reports have it, or nil if there is none.
func LatencyOf(d time.Duration, timed bool) *float64 {
	if !timed {
		return nil
	}
	return new(float64(d.Microseconds()) / 1000)
}

// Milliseconds formats a latency from LatencyOf as Duration does, and nil as "-".
func Milliseconds(ms *float64) string {
	if ms == nil {
		return "-"
	}
	return Duration(time.Duration(*ms * float64(time.Millisecond)))
}

// Size formats a number of bytes.
func Size(bytes int64) string {
	if bytes < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	value := float64(bytes) / 1000
	units := []string{"kB", "MB", "GB"}
	for value >= 999.95 && len(units) > 1 { // it would round to 1000.0
		value /= 1000
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}

// Count returns "1 call" or "2 calls".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
