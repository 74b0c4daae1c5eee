//go:build e2e

package e2e

// time-mcp prints the time in many layouts and zones, and a greeting on stdout.
var timeServer = realServer{
	name:           "time",
	code:           "e2e/peers/node_modules/time-mcp",
	command:        []string{"node", "time-mcp/dist/index.js"},
	breaksProtocol: true,
	client: tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"current_time","args":{}},
		{"tool":"current_time","args":{"format":"h:mm A","timezone":"America/New_York"}},
		{"tool":"current_time","args":{"format":"MM/DD/YY","timezone":"Asia/Tokyo"}},
		{"tool":"get_timestamp","args":{}},
		{"tool":"get_timestamp","args":{"time":"2025-03-23 12:30:00"}},
		{"tool":"relative_time","args":{"time":"2020-03-23 12:30:00"}},
		{"tool":"convert_time","args":{"sourceTimezone":"Asia/Shanghai","targetTimezone":"Europe/London",
			"time":"2025-03-23 12:30:00"}},
		{"tool":"get_week_year","args":{"date":"2025-03-23"}}]`),
	clockAt: "tools/call current_time",
	bugs: []bug{{
		name: "a zone is not applied",
		file: "time-mcp/dist/index.js",
		from: "utcTime.tz(localTimezone)",
		to:   "utcTime",
		at:   "tools/call current_time #2",
	}, {
		name: "a time is in another unit",
		file: "time-mcp/dist/index.js",
		from: ": dayjs().valueOf()",
		to:   ": dayjs().unix()",
		at:   "tools/call get_timestamp",
	}, {
		name: "a clock is ten minutes slow",
		file: "time-mcp/dist/index.js",
		from: "const utcTime = dayjs.utc();",
		to:   `const utcTime = dayjs.utc().subtract(10, "minute");`,
		at:   "tools/call current_time",
	}, {
		name: "a fixed time is converted the wrong way",
		file: "time-mcp/dist/index.js",
		from: "sourceTime.tz(targetTimezone)",
		to:   `sourceTime.tz("Europe/Paris")`,
		at:   "tools/call convert_time",
	}},
}
