//go:build !linux

package join

import "iter"

// ancestorEnvirons yields nothing here, so a recorder needs the run's variable or PATH.
func ancestorEnvirons() iter.Seq[[]string] { return func(func([]string) bool) {} }
