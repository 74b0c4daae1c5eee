package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// TestReleasedTapes holds every later version to what the first release made of its tapes.
// Files may be added to testdata/compat, but none may be edited: the sums say so.
func TestReleasedTapes(t *testing.T) {
	for file, sum := range map[string]string{"format1.txtar": "b7fc942791822ab9a3039537d97cc421b379a39c56226dc90286206600d2dd96"} {
		content, err := os.ReadFile(filepath.Join("testdata", "compat", file))
		if got := fmt.Sprintf("%x", sha256.Sum256(content)); err != nil || got != sum {
			t.Errorf("%s has been edited: %s, %v", file, got, err)
		}
	}
	runScripts(t, "testdata/compat")
}
