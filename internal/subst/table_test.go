package subst

import "testing"

func TestAShortIDStaysWithItsKind(t *testing.T) {
	var table Table
	table.AddMinted("1", "41", "id", "tools/call create_user")
	given := `{"id":1,"user_id":1,"userIds":[1],"project_id":1,"limit":1,"text":"user #1 has 1 row; org_id: 1"}`
	want := `{"id":41,"user_id":41,"userIds":[41],"project_id":1,"limit":1,"text":"user #41 has 1 row; org_id: 1"}`
	if got := string(table.JSON([]byte(given))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestADirectoryIsReplacedWhole(t *testing.T) {
	var table Table
	table.AddDir("/srv/my app", "/ci/app")
	table.AddDir("/", "/ci")
	got := table.Text("/srv/my app/a /srv/my app-old file:///srv/my%20app/a in /srv/my app.")
	if got != "/ci/app/a /srv/my app-old file:///ci/app/a in /ci/app." {
		t.Errorf("got %s", got)
	}
}

func TestMessagesInBothDirections(t *testing.T) {
	var table Table
	table.AddMinted("old-id", "new-id", "id", "tools/call create")
	table.AddOpaque([]byte(`{"nextCursor":"old"}`), []byte(`{"nextCursor":"new"}`))
	table.AddOpaque([]byte(`{"task":{"taskId":1}}`), []byte(`{"task":{"taskId":"t"}}`))
	for _, test := range []struct {
		table       Table
		given, want string
	}{
		{table, `{"id":"old-id","params":{"q":"[\"old-id\"]"}}`, `{"id":"old-id","params":{"q":"[\"new-id\"]"}}`},
		{table, `{"params":{"cursor":"old","requestState":"old"}}`, `{"params":{"cursor":"new","requestState":"old"}}`},
		{
			table,
			`{"params":{"_meta":{"io.modelcontextprotocol/related-task":{"taskId":1}}}}`,
			`{"params":{"_meta":{"io.modelcontextprotocol/related-task":{"taskId":"t"}}}}`,
		},
		{table, `{"result":{"taskId":1}}`, `{"result":{"taskId":1}}`}, // a client's own task
		{table.Inverse(), `{"result":{"nextCursor":"new","new-id":1}}`, `{"result":{"nextCursor":"new","old-id":1}}`},
	} {
		if got := string(test.table.Message([]byte(test.given))); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestKeepOpaque(t *testing.T) {
	for _, test := range []struct{ recorded, live, want string }{
		{`{"nextCursor":"old"}`, `{"nextCursor":"new","n":2}`, `{"nextCursor":"old","n":2}`},
		{`{"task":{"taskId":1}}`, `{"task":{"taskId":"t"}}`, `{"task":{"taskId":1}}`},
		{`{}`, `{"nextCursor":null}`, `{"nextCursor":null}`},
		{`{"nextCursor":"old"}`, `{}`, `{}`},
	} {
		answer := func(result string) string { return `{"result":` + result + `}` }
		if got := string(KeepOpaque([]byte(answer(test.recorded)), []byte(answer(test.live)))); got != answer(test.want) {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}
