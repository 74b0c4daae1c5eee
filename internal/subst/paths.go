package subst

import (
	"bytes"
	"regexp"
	"strings"
)

// A directory of one step, such as the /app of many containers, is spelled like the start of
// a web route. The patterns here tell the two apart by the text around them.
var (
	routeKey    = regexp.MustCompile(`(?i)(route|endpoint|url|href|link|pathname|redirect|prefix|mount)s?$`)
	routeBefore = regexp.MustCompile(`(\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\s+|` +
		`(?i:\b(routes?|endpoints?|url|href|src|action|visit|fetch|(get|post|put|patch|delete)\()\W{0,4}))$`)
	routeAfter = regexp.MustCompile(`^[\w/.-]*(/[:{<]|\?\w+=| HTTP/)`)

	fileKey    = regexp.MustCompile(`(?i)file|dir|folder|cwd|root|path|workspace`)
	fileBefore = regexp.MustCompile(`(?i)\b(files?|dirs?|director(y|ies)|folders?|cwd|pwd|workspace|ENOENT|EACCES)\b`)
	fileAfter  = regexp.MustCompile(`^/[\w/.@+-]*\.[A-Za-z]\w*`)
)

// pathContext is how much of the text on each side of a directory is looked at.
const pathContext = 120

// isReallyDir reports whether the directory at s.text[start:end] is that path, and not a part of another or a route.
// With needsProof, a directory of one step counts only where something shows that it is one.
func isReallyDir(s scalar, start, end int, needsProof bool) bool {
	dir := string(s.text[start:end])
	if dir[0] != '/' || strings.HasPrefix(dir, markerRoot) {
		return true
	}
	before, after := s.text[max(0, start-pathContext):start], s.text[end:min(len(s.text), end+pathContext)]
	switch {
	case bytes.HasSuffix(before, []byte("://")): // as in file:///app
		return true
	case isTailOfPath(before):
		return false
	case strings.Count(dir, "/") > 1:
		return true
	case routeKey.MatchString(s.key), routeBefore.Match(before), routeAfter.Match(after),
		bytes.HasSuffix(before, []byte("/")), bytes.HasSuffix(before, []byte("@")):
		return false
	}
	isWholeValue := len(before)+len(bytes.TrimSpace(after)) == 0
	return !needsProof || isWholeValue || fileKey.MatchString(s.key) || fileBefore.Match(before) || fileAfter.Match(after)
}

// isTailOfPath reports whether a slash after this text continues a path, as in ./app, ~/app, **/app or ${HOME}/app.
func isTailOfPath(before []byte) bool {
	isEllipsis := bytes.HasSuffix(before, []byte("..."))
	return len(before) > 0 && strings.IndexByte(".~*}", before[len(before)-1]) >= 0 && !isEllipsis && !isEmphasis(before)
}

// isEmphasis tells the Markdown "in **/home/dev**" from the pattern "src/**/app" as far as it can.
func isEmphasis(before []byte) bool {
	rest := bytes.TrimRight(before, "*")
	return len(rest) < len(before) && !bytes.HasSuffix(rest, []byte("/"))
}

// Cautious returns a table for the answer to a request that did not have the directory.
// There, /app/users is left alone unless something shows that it is a file or a folder.
func (t Table) Cautious() Table {
	t.needsProof = true
	return t
}
