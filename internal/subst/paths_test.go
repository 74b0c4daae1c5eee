package subst

import (
	"strings"
	"testing"
)

func TestWhereADirectoryIsReallyThatPath(t *testing.T) {
	const always, withProof, never = "always", "unless cautious", "never"
	for _, test := range []struct{ dir, key, text, replaced string }{
		{"/app", "", "/app", always},
		{"/app", "", "file:///app/users", always},
		{"/app", "", "sqlite:///app/db", always},
		{"/app", "", "at run (/app/src/main.js:3:1)", always},
		{"/app", "", "Allowed directories:\n/app", always},
		{"/app", "path", "/app/data", always},
		{"/app", "", "see /app/users", withProof},
		{"/app", "", "GET /app/users", never},
		{"/app", "", "POST /app/logo.png HTTP/1.1", never},
		{"/app", "", `<a href="/app/index.html">`, never},
		{"/app", "", `router.get('/app/users')`, never},
		{"/app", "", "/app/users/:id", never},
		{"/app", "", "/app/search?q=1", never},
		{"/app", "redirectUrl", "/app", never},
		{"/app", "", "https://app/users", never},
		{"/app", "", "http://localhost:3000/app/main.js", never},
		{"/app", "", `import "@/app/page.tsx"`, never},
		{"/app", "", "./app/main.js ../app ~/app ${ROOT}/app src/**/app /var/app", never},
		{"/home/dev", "", "GET /home/dev/x", always},
		{"/home/dev", "", "in **/home/dev** and .../home/dev", always},
		{"/home/dev", "", "./home/dev /backup/home/dev", never},
		{StableCwd, "url", "GET ." + StableCwd, always},
	} {
		var table Table
		table.AddDir(test.dir, "/new/place")
		changed := strings.ReplaceAll(test.text, test.dir, "/new/place")
		want := map[string][2]string{always: {changed, changed}, withProof: {changed, test.text}, never: {test.text, test.text}}
		got := [2]string{table.Scalar(test.text, test.key), table.Cautious().Scalar(test.text, test.key)}
		if got != want[test.replaced] {
			t.Errorf("%s in %q is to be replaced %s, but gives %q", test.dir, test.text, test.replaced, got)
		}
	}
}

func TestAVarGoesOntoATapeAndBack(t *testing.T) {
	for _, test := range []struct{ recorded, live, text, onTape, replayed string }{
		{"v=/tmp/a b/", "v=/tmp/c", "/tmp/a b/x file:///tmp/a%20b/x /tmp/a bc",
			"/mcptape/var/v/x file:///mcptape/var/v/x /tmp/a bc", "/tmp/c/x file:///tmp/c/x /tmp/a bc"},
		{"v=/tmp/a", "v=/tmp/c d", "file:///tmp/a/x", "file:///mcptape/var/v/x", "file:///tmp/c%20d/x"},
		{"v=run-17", "v=a=b", "run-17.log, run-170", "[var:v].log, run-170", "a=b.log, run-170"},
	} {
		var hide, fill Table
		recorded, _ := ParseVar(test.recorded)
		live, _ := ParseVar(test.live)
		hide.HideVar(recorded)
		fill.FillVar(live)
		onTape := hide.Text(test.text)
		if replayed := fill.Text(onTape); onTape != test.onTape || replayed != test.replayed {
			t.Errorf("%q is %q on the tape, and %q when replayed", test.text, onTape, replayed)
		}
	}
}
