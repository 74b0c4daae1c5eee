package mcp

import (
	"iter"
	"net/http"
	"slices"
)

// A client of both eras starts with a probe: it sends server/discover to learn
// the server's era. Some clients start a separate server process for the probe,
// so a whole session or tape may hold nothing else.

// IsProbe reports whether a request with this method is a probe.
func IsProbe(method string) bool { return method == Discover }

// IsFailedProbe reports whether a call is a probe that did not succeed. That is
// normal with a legacy server, and says nothing else about it.
func IsFailedProbe(method string, succeeded bool) bool { return IsProbe(method) && !succeeded }

// MeansOtherEra reports whether an error for a probe only says that the server speaks another
// version, rather than that it failed or turned the client away. HTTPStatus is 0 over stdio.
func MeansOtherEra(code, httpStatus int) bool {
	switch httpStatus {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
		return false
	}
	return httpStatus < http.StatusInternalServerError && code != CodeHeaderMismatch && code != CodeMissingCapability
}

// Activity sums up the requests of a session or tape. The zero value has seen none.
type Activity struct {
	probed, worked bool
}

// Note counts a request.
func (a *Activity) Note(method string) {
	if IsProbe(method) {
		a.probed = true
	} else {
		a.worked = true
	}
}

// Worked reports whether there was a request other than a probe.
func (a Activity) Worked() bool { return a.worked }

// SkipProbes yields the sessions or tapes that hold more than a probe. If all hold only a probe, it yields them all.
func SkipProbes[T any](items []T, activityOf func(T) Activity) iter.Seq[T] {
	return func(yield func(T) bool) {
		found := false
		for _, item := range items {
			if activity := activityOf(item); activity.probed && !activity.worked {
				continue
			}
			found = true
			if !yield(item) {
				return
			}
		}
		if !found {
			slices.Values(items)(yield)
		}
	}
}
