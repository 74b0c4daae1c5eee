package subst

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// markerRoot starts each path that stands for another on a tape.
const markerRoot = "/mcptape/"

// StableCwd stands for the working directory in a stable tape.
const StableCwd = markerRoot + "cwd"

// A Var is a value that differs in each run, such as a temporary folder. A tape has a marker in its place.
type Var struct{ Name, Value string }

var varName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// ParseVar reads NAME=VALUE.
func ParseVar(text string) (Var, error) {
	name, value, _ := strings.Cut(text, "=")
	if !varName.MatchString(name) || value == "" {
		return Var{}, fmt.Errorf("%q is not NAME=VALUE, with a value and a name of letters, digits and _", text)
	}
	if isDir(value) {
		value = strings.TrimRight(value, `/\`)
	}
	return Var{name, value}, nil
}

// A path has a marker that is a path too, so that a file URI stays one.
func (v Var) pathMarker() string { return markerRoot + "var/" + v.Name }

func (v Var) textMarker() string { return "[var:" + v.Name + "]" }

// IsMarkedIn reports whether some JSON has the marker.
func (v Var) IsMarkedIn(raw []byte) bool {
	if !bytes.Contains(raw, []byte(v.Name)) {
		return false
	}
	var markers Table
	markers.FillVar(v)
	return markers.Matches(raw) != nil
}

// HideVar replaces a value with its marker.
func (t *Table) HideVar(v Var) {
	if !isDir(v.Value) {
		t.AddWord(v.Value, v.textMarker())
		return
	}
	t.AddDir(v.Value, v.pathMarker())
	if resolved, err := filepath.EvalSymlinks(v.Value); err == nil {
		t.AddDir(resolved, v.pathMarker()) // as many servers report it
	}
}

// FillVar replaces a marker with its value.
func (t *Table) FillVar(v Var) {
	t.AddText(v.textMarker(), v.Value)
	t.add(pair{old: v.pathMarker(), new: v.Value, scope: asPath})
	t.AddURI(v.pathMarker(), v.Value)
}
