//go:build !linux

package join

// askAncestors has no means here, so a recorder needs the run's variable or PATH.
func askAncestors() string { return "" }
