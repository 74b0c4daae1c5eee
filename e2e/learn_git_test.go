//go:build e2e

package e2e

// A new commit's hash depends on its time. git-mcp-server prints that hash both whole and shortened.
var gitServer = realServer{
	name: "git",
	code: "e2e/peers/node_modules/@cyanheads/git-mcp-server",
	files: `
-- .gitconfig --
[user]
name = test
email = test@example.com
-- setup.sh --
rm -rf repo
git init -q -b main repo
cd repo
echo one > notes.txt
git add notes.txt
GIT_AUTHOR_DATE=2024-05-06T07:08:09Z GIT_COMMITTER_DATE=2024-05-06T07:08:09Z git commit -q -m "Start"
echo two >> notes.txt
`,
	command: []string{"node", "git-mcp-server/dist/index.js"},
	env:     []string{"NO_ROOTS=1", "GIT_SIGN_COMMITS=false"},
	client: tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"git_set_working_dir","args":{"path":"$PWD/repo"}},
		{"tool":"git_add","args":{"paths":["notes.txt"]}},
		{"tool":"git_commit","args":{"message":"Add a line"},"keep":{"HASH":"[0-9a-f]{40}"}},
		{"tool":"git_log","args":{}},
		{"tool":"git_show","args":{"object":"$HASH"}},
		{"tool":"git_blame","args":{"filePath":"notes.txt"}},
		{"tool":"git_tag","args":{"mode":"create","tagName":"v1","commit":"$HASH"}},
		{"tool":"git_reflog","args":{}},
		{"tool":"git_show","args":{"object":"nothing"}}]`),
	clockAt: "tools/call git_commit",
	bugs: []bug{{
		name: "a time is in another unit",
		file: "git-mcp-server/dist/index.js",
		from: "timestamp: parseInt(timestampStr, 10)\n",
		to:   "timestamp: parseInt(timestampStr, 10) * 1000\n",
		at:   "tools/call git_reflog",
	}, {
		name: "a hash is another one",
		file: "git-mcp-server/dist/index.js",
		from: "commitHash: parts[0],",
		to:   `commitHash: parts[1] === "2" ? [...parts[0]].reverse().join("") : parts[0],`,
		at:   "tools/call git_blame",
	}, {
		name: "a hash is cut short",
		file: "git-mcp-server/dist/index.js",
		from: "const commitHash = hashResult.stdout.trim();",
		to:   "const commitHash = hashResult.stdout.slice(0, 12);",
		at:   "tools/call git_commit",
	}, {
		name: "an old commit has another time",
		file: "setup.sh",
		from: "GIT_AUTHOR_DATE=2024-05-06",
		to:   "GIT_AUTHOR_DATE=2024-05-05",
		at:   "tools/call git_set_working_dir",
	}},
}
