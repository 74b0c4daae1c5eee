package viewer

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mcptape/mcptape/internal/testkit"
	"github.com/mcptape/mcptape/tape"
)

// onlyOffer returns the id and the content of the one offer in dir.
func onlyOffer(t *testing.T, dir tape.Dir) (id, content string) {
	t.Helper()
	ids := offers(dir)
	if len(ids) != 1 {
		t.Fatalf("the offers are %q", ids)
	}
	data, err := os.ReadFile(filepath.Join(string(dir), "live", ids[0]))
	testkit.Must(t, err)
	return ids[0], string(data)
}

// offerMock offers handler in place of a recorder.
func offerMock(t *testing.T, dir tape.Dir, handler http.HandlerFunc) (id string) {
	t.Helper()
	file, err := createOfferFile(dir, serveMock(t, handler), "open-sesame")
	testkit.Must(t, err)
	t.Cleanup(func() { removeOfferFile(file) })
	return filepath.Base(file.Name())
}

func TestAnOfferStreamsEachLine(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	lines, withdraw, err := makeOffer(dir)
	testkit.Must(t, err)
	id, content := onlyOffer(t, dir)
	testkit.Matches(t, content, `\A\d+ [A-Z2-7]{26}\n\z`)

	stream := takeOffer(dir, id)
	if stream == nil {
		t.Fatal("an offer that has no line yet could not be taken")
	}
	reader := bufio.NewReader(stream)
	write(t, lines, "first")
	first, err := reader.ReadString('\n')
	testkit.Must(t, err)
	testkit.Equal(t, first, "first\n")

	write(t, lines, "second\nlast")
	withdraw()
	rest, err := io.ReadAll(reader)
	testkit.Must(t, err)
	testkit.Equal(t, string(rest), "second\nlast\n")
	testkit.Equal(t, len(offers(dir)), 0)
}

func TestAnOfferNeedsItsSecret(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	_, withdraw, err := makeOffer(dir)
	testkit.Must(t, err)
	defer withdraw()
	_, content := onlyOffer(t, dir)
	port, secret, _ := strings.Cut(strings.TrimSpace(content), " ")
	bearer := "Authorization: Bearer " + secret
	for _, test := range []struct {
		name    string
		headers []string
		want    int
	}{
		{"the secret", []string{bearer}, 200},
		{"nothing", nil, 401},
		{"a part of it", []string{bearer[:len(bearer)-1]}, 401},
		{"no scheme", []string{"Authorization: " + secret}, 401},
		{"from another site", []string{bearer, "Origin: https://example.com"}, 403},
	} {
		t.Run(test.name, func(t *testing.T) {
			response := testkit.Fetch(t, http.MethodGet, "http://127.0.0.1:"+port+"/", "", test.headers...)
			testkit.Equal(t, response.StatusCode, test.want)
		})
	}
}

func TestTheHandlerReturnsWhenItsClientHasGone(t *testing.T) {
	var log testkit.Buffer
	port := serveMock(t, func(w http.ResponseWriter, r *http.Request) {
		streamHandler(newHistory(maxHistory), "open-sesame")(w, r)
		log.Warnf("returned")
	})
	response := testkit.Fetch(t, http.MethodGet, localURL(port, "/"), "", "Authorization: Bearer open-sesame")
	testkit.Equal(t, log.String(), "")
	testkit.Must(t, response.Body.Close())
	testkit.Eventually(t, "the handler to return", func() bool { return log.String() == "returned\n" })
}

func TestAKilledRecordersTapeEndsWithoutAProblem(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	offerMock(t, dir, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, testkit.Tape(notes))
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler) // closes the connection in the middle of the response
	})
	s := serve(t, inputIn(dir), nil)
	s.waitUntilRead()
	testkit.Equal(t, describeTapes(s.page("").Tapes), "notes: 4 calls")
}

func TestAnOfferThatCannotBeReadSaysWhy(t *testing.T) {
	elsewhere := serveMock(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for want, handler := range map[string]http.HandlerFunc{
		"HTTP 401": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) },
		"HTTP 302": http.RedirectHandler(localURL(elsewhere, "/"), http.StatusFound).ServeHTTP,
	} {
		dir := tape.Dir(t.TempDir())
		_, err := io.ReadAll(takeOffer(dir, offerMock(t, dir, handler)))
		testkit.Matches(t, fmt.Sprint(err), want)
		testkit.Equal(t, len(offers(dir)), 1)
	}
}

func TestASuspendedRecorderDoesNotHoldUpThePage(t *testing.T) {
	dir := tape.Dir(t.TempDir())
	resumed := make(chan struct{})
	offerMock(t, dir, func(w http.ResponseWriter, _ *http.Request) {
		<-resumed
		_, _ = io.WriteString(w, testkit.Tape(notes))
	})
	s := serve(t, inputIn(dir), nil)
	testkit.Equal(t, len(s.page("").Tapes), 1)

	close(resumed)
	s.waitUntilRead()
	testkit.Equal(t, describeTapes(s.page("").Tapes), "notes: 4 calls")
}

func TestOfferFilesThatNobodyHasOpen(t *testing.T) {
	port := serveMock(t, func(http.ResponseWriter, *http.Request) { t.Error("a stale offer was used") })
	for _, test := range []struct {
		name, content string
		left          int
	}{
		{"a killed recorder's is removed", strconv.Itoa(port) + " open-sesame\n", 0},
		{"one that is still being written is kept", "", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			testkit.Must(t, os.Mkdir(filepath.Join(dir, "live"), 0o700))
			testkit.Must(t, os.WriteFile(filepath.Join(dir, "live", "id"), []byte(test.content), 0o600))
			testkit.Equal(t, takeOffer(tape.Dir(dir), "id"), nil)
			testkit.Equal(t, len(offers(tape.Dir(dir))), test.left)
		})
	}
}
