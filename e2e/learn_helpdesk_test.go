//go:build e2e

package e2e

// The help desk is an application of ours on fastmcp and pydantic.
var helpdeskServer = realServer{
	name:    "helpdesk",
	code:    "e2e/peers/helpdesk.py",
	command: []string{toolFile("python/bin/python"), "helpdesk.py"},
	env:     pythonEnv,
	client: tsClient("v1", `[
		{"method":"listTools"},
		{"tool":"create_ticket","args":{"title":"Printer jams","team":"office","labels":["paper","floor-2","again"]},
			"keep":{"PRINTER":"`+uuidPattern+`"}},
		{"tool":"create_ticket","args":{"title":"VPN drops","team":"network","labels":["remote"],"priority":"high"},
			"keep":{"VPN":"`+uuidPattern+`"}},
		{"tool":"create_ticket","args":{"title":"Wifi drops","team":"network","labels":[]}},
		{"tool":"create_ticket","args":{"title":"Invoice is late","team":"billing","labels":[]}},
		{"tool":"get_ticket","args":{"ticket_id":"$VPN"}},
		{"tool":"summarize","args":{"ticket_id":"$PRINTER"}},
		{"tool":"share","args":{"ticket_id":"$VPN"},"keep":{"TOKEN":"[0-9a-f]{32}"}},
		{"tool":"open_link","args":{"token":"$TOKEN"}},
		{"tool":"search","args":{"text":"drops"}},
		{"tool":"board","args":{}},
		{"tool":"status","args":{}},
		{"tool":"get_ticket","args":{"ticket_id":"00000000-0000-4000-8000-000000000000"}}]`),
	clockAt: "tools/call create_ticket",
	bugs: []bug{{
		name: "a time loses its offset",
		file: "helpdesk.py",
		from: `"checked": now()`,
		to:   `"checked": now().replace(tzinfo=None)`,
		at:   "tools/call status",
	}, {
		name: "a time gets another offset",
		file: "helpdesk.py",
		from: "created_at=now()",
		to:   "created_at=now().astimezone(timezone(timedelta(hours=2)))",
		at:   "tools/call create_ticket",
	}, {
		name: "a due date is a day later",
		file: "helpdesk.py",
		from: `"high": 1`,
		to:   `"high": 2`,
		at:   "tools/call create_ticket #2",
	}, {
		name: "a link lasts twice as long",
		file: "helpdesk.py",
		from: "timedelta(hours=1)",
		to:   "timedelta(hours=2)",
		at:   "tools/call share",
	}, {
		name: "a link leads to the wrong ticket",
		file: "helpdesk.py",
		from: "find(ticket_id).id",
		to:   "next(iter(tickets))",
		at:   "tools/call open_link",
	}, {
		name: "a member of a set changes",
		file: "helpdesk.py",
		from: `{"new", *labels}`,
		to:   `{"open", *labels}`,
		at:   "tools/call create_ticket",
	}, {
		name: "a list in prose loses a member",
		file: "helpdesk.py",
		from: "join(ticket.labels)",
		to:   `join(ticket.labels - {"new"})`,
		at:   "tools/call summarize",
	}, {
		name: "a duration is no number",
		file: "helpdesk.py",
		from: "{elapsed * 1e6:.1f}",
		to:   "{None}",
		at:   "tools/call search",
	}, {
		name: "lines are in the wrong blocks",
		file: "helpdesk.py",
		from: `f"## {team}"`,
		to:   `"## " + {"office": "billing", "billing": "office"}.get(team, team)`,
		at:   "tools/call board",
	}},
}
