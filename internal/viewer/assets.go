package viewer

import (
	"embed"
	"strings"
)

//go:embed web/*.html web/*.css web/*.js
var web embed.FS

// asset returns an embedded file with the line ends that a browser hashes, whatever the checkout had.
func asset(name string) string {
	content, _ := web.ReadFile("web/" + name)
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

// bundle joins a module with those that it imports. They share one scope then, so their top-level names must differ.
func bundle(name string, done map[string]bool) string {
	if done[name] {
		return ""
	}
	done[name] = true
	var imported, own strings.Builder
	for line := range strings.Lines(asset(name)) {
		if _, file, ok := strings.Cut(line, ` from "./`); ok && strings.HasPrefix(line, "import ") {
			imported.WriteString(bundle(strings.TrimSuffix(file, "\";\n"), done))
		} else {
			own.WriteString(strings.TrimPrefix(line, "export "))
		}
	}
	return imported.String() + own.String()
}
