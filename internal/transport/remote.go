package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcptape/mcptape/redact"
)

// ErrUnset means that an environment variable is missing. Its text follows the variable's name.
var ErrUnset = errors.New("is not set")

// A Remote is a server's Streamable HTTP endpoint.
type Remote struct {
	URL *url.URL
	// Header is sent with each request to the endpoint, and nowhere else.
	Header http.Header
	client *http.Client
	// variables are those that went into Header.
	variables map[string]string
}

// NewRemote returns the server at address.
func NewRemote(address string) (*Remote, error) {
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "http" && endpoint.Scheme != "https") {
		return nil, errors.New("not an http:// or https:// URL")
	}
	const idleConnections = 256
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.DisableCompression = true
	transport.MaxIdleConns = idleConnections
	transport.MaxIdleConnsPerHost = idleConnections
	client := &http.Client{Transport: transport, CheckRedirect: stayOnOrigin}
	return &Remote{URL: endpoint, Header: http.Header{}, client: client, variables: map[string]string{}}, nil
}

// Via returns a copy of the server whose requests take another way.
func (r *Remote) Via(way http.RoundTripper) *Remote {
	other := *r
	other.client = &http.Client{Transport: way, CheckRedirect: stayOnOrigin}
	return &other
}

// stayOnOrigin follows only the redirects that keep the method and the origin:
// both the headers and the body of a request may hold credentials.
func stayOnOrigin(next *http.Request, via []*http.Request) error {
	const most = 5
	first := via[0]
	sameOrigin := next.URL.Scheme == first.URL.Scheme && strings.EqualFold(next.URL.Host, first.URL.Host)
	if len(via) > most || next.Method != first.Method || !sameOrigin {
		return http.ErrUseLastResponse
	}
	return nil
}

// AddHeader adds a header given as "Name: value", with $NAME and ${NAME} read from the environment.
func (r *Remote) AddHeader(line string) (err error) {
	name, value, ok := strings.Cut(line, ":")
	name = strings.TrimSpace(name)
	if !ok || !httpguts.ValidHeaderFieldName(name) {
		return errors.New("a header is written 'Name: value'")
	}
	value = os.Expand(value, func(variable string) string {
		if variable == "$" {
			return "$"
		}
		if os.Getenv(variable) == "" {
			err = fmt.Errorf("the header %s needs $%s, which %w; $$ is a plain dollar sign", name, variable, ErrUnset)
		}
		r.variables[variable] = os.Getenv(variable)
		return os.Getenv(variable)
	})
	value = strings.TrimSpace(value)
	if strings.ContainsAny(value, "\r\n\x00") {
		return fmt.Errorf("the header %s holds a line break", name)
	}
	r.Header.Add(name, value)
	return err
}

// Secrets returns, by name, what in Header must stay off a tape.
func (r *Remote) Secrets() map[string]string {
	const shortest = 6
	secrets := redact.Credentials(r.Header)
	maps.Copy(secrets, r.variables)
	maps.DeleteFunc(secrets, func(_, value string) bool { return len(value) < shortest })
	return secrets
}

// Do sends a request to the endpoint, or to another URL of its origin.
func (r *Remote) Do(
	ctx context.Context, method string, target *url.URL, header http.Header, body []byte,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = header.Clone()
	if r.IsEndpoint(target.Path) {
		maps.Copy(request.Header, r.Header)
		request.Host = cmp.Or(r.Header.Get("Host"), request.Host)
	}
	response, err := r.client.Do(request)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = fmt.Errorf("cannot reach %s: %w", r.URL.Host, urlErr.Err) // the rest of the URL may hold a key
	}
	return response, err
}

// IsEndpoint reports whether path is the endpoint's, give or take a final slash.
func (r *Remote) IsEndpoint(path string) bool {
	return strings.TrimSuffix(path, "/") == strings.TrimSuffix(r.URL.Path, "/")
}

// Refusal says what a status of 300 or more means for the user.
func Refusal(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return errors.New("the server wants credentials (HTTP 401); mcptape runs no OAuth flow, " +
			"so get a token and pass --header 'Authorization: Bearer $TOKEN'")
	case status < http.StatusBadRequest:
		target, _, _ := strings.Cut(response.Header.Get("Location"), "?")
		return fmt.Errorf("the server redirects to %s (HTTP %d), where credentials must not follow; "+
			"give that URL if you trust it", target, status)
	}
	return fmt.Errorf("the server answered HTTP %s", response.Status)
}

// speaksOldSSE looks for the "endpoint" event with which that transport opens.
func (r *Remote) speaksOldSSE(ctx context.Context) (found bool) {
	ctx, cancel := context.WithTimeout(ctx, Grace)
	defer cancel()
	response, err := r.Do(ctx, http.MethodGet, r.URL, http.Header{"Accept": {EventStream}}, nil)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	_, _ = ReadBody(response, response.Body, 0, func(event Event) {
		found = found || errors.Is(event.Err, ErrOldSSE)
		cancel()
	})
	return found
}
