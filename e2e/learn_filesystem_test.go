//go:build e2e

package e2e

// server-filesystem puts absolute paths into prose, and the times of old and new files, in the local zone.
var filesystemServer = realServer{
	name: "filesystem",
	code: "e2e/peers/node_modules/@modelcontextprotocol/server-filesystem",
	files: `
-- setup.sh --
rm -rf docs
mkdir docs
echo due 2027-03-01 > docs/plan.txt
touch -d 2024-05-06T07:08:09Z docs/plan.txt
`,
	command: []string{"node", "--import", peerFile("file-times.mjs"), "server-filesystem/dist/index.js", "docs"},
	env:     []string{"NO_ROOTS=1"},
	client: tsClient("v1", `[
		{"tool":"list_allowed_directories","args":{}},
		{"tool":"get_file_info","args":{"path":"$PWD/docs/plan.txt"}},
		{"tool":"read_text_file","args":{"path":"$PWD/docs/plan.txt"}},
		{"tool":"write_file","args":{"path":"$PWD/docs/notes.txt","content":"new"}},
		{"tool":"get_file_info","args":{"path":"$PWD/docs/notes.txt"}},
		{"tool":"search_files","args":{"path":"$PWD/docs","pattern":"*.txt"}},
		{"tool":"list_directory_with_sizes","args":{"path":"$PWD/docs"}},
		{"tool":"read_text_file","args":{"path":"$PWD/outside"}}]`),
	clockAt: "tools/call get_file_info",
	bugs: []bug{{
		name: "a time becomes 1970",
		file: "server-filesystem/dist/lib.js",
		from: "created: stats.birthtime",
		to:   "created: new Date(0)",
		at:   "tools/call get_file_info",
	}, {
		name: "a time changes its format",
		file: "server-filesystem/dist/lib.js",
		from: "created: stats.birthtime",
		to:   "created: stats.birthtime.toISOString()",
		at:   "tools/call get_file_info",
	}, {
		name: "a fixed time follows the clock",
		file: "server-filesystem/dist/lib.js",
		from: "modified: stats.mtime",
		to:   "modified: stats.birthtime",
		at:   "tools/call get_file_info",
	}, {
		name: "a fixed time moves by a second",
		file: "setup.sh",
		from: "07:08:09Z",
		to:   "07:08:10Z",
		at:   "tools/call get_file_info",
	}, {
		name: "a size beside the times is wrong",
		file: "server-filesystem/dist/lib.js",
		from: "size: stats.size",
		to:   "size: stats.size + 1",
		at:   "tools/call get_file_info",
	}},
}
