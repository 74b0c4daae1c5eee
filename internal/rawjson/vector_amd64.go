//go:build !purego

package rawjson

import "golang.org/x/sys/cpu"

// Source code and prose have an escape every twenty bytes or so, and a branch
// on each is most of the cost of reading a tape. These take 32 bytes at a time.
var hasVector = cpu.X86.HasAVX2

// vectorSkip returns how many of the first bytes of text are plain characters
// or the escapes \n, \t, \r and \". It may stop short of the last 33.
//
//go:noescape
func vectorSkip(text []byte) int

// vectorUnquote unescapes raw into dst, which must be as long, up to the first
// \u. It may stop short of the last 33 bytes.
//
//go:noescape
func vectorUnquote(dst, raw []byte) (written, read int)

// keepShuffles lists, for each mask of eight bits, the places of the bits that are clear.
var keepShuffles [256][8]byte

func init() {
	for mask := range keepShuffles {
		kept := keepShuffles[mask][:0]
		for place := range byte(8) {
			if mask>>place&1 == 0 {
				kept = append(kept, place)
			}
		}
	}
}
