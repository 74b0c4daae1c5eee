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
