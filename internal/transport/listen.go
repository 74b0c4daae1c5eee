package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// MaxRequestSize is the largest request body that a listener takes.
	MaxRequestSize = 64 << 20
	headerTimeout  = 10 * time.Second
	bodyTimeout    = 2 * time.Minute
)

// A Listener is a local HTTP server that a web page cannot be tricked into reaching.
type Listener struct {
	net.Listener
	hosts []string
}

// Listen binds address, on 127.0.0.1 unless it names a host. Requests may name
// that host, loopback, or one of allowed.
func Listen(address string, allowed []string) (*Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return nil, fmt.Errorf("%q is not an address such as :7000 or 127.0.0.1:7000", address)
	}
	host = cmp.Or(host, "127.0.0.1")
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w", net.JoinHostPort(host, port), opErr.Err)
	}
	return &Listener{listener, append([]string{"localhost", host}, allowed...)}, err
}

// Port returns the port that was bound.
func (l *Listener) Port() int { return l.Addr().(*net.TCPAddr).Port }

// URL returns where a client on this machine reaches path.
func (l *Listener) URL(path string) string {
	address := *l.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + path
}

// Serve answers requests until ctx ends, and then gives the handlers half a second to return.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{
		ReadHeaderTimeout: headerTimeout,
		MaxHeaderBytes:    256 << 10,
		ErrorLog:          log.New(io.Discard, "", 0),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if err := l.admit(r); err != nil {
				http.Error(w, "mcptape: "+err.Error(), http.StatusForbidden)
				return
			}
			handler.ServeHTTP(w, r)
		}),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l.Listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), Grace/4)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close()
	}
	return nil
}

func (l *Listener) admit(r *http.Request) error {
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	isOurs := func(u *url.URL) bool {
		ip := net.ParseIP(u.Hostname())
		return ip.IsLoopback() || (ip != nil && local != nil && ip.Equal(local.IP)) ||
			slices.ContainsFunc(l.hosts, func(host string) bool { return strings.EqualFold(host, u.Hostname()) })
	}
	if !isOurs(&url.URL{Host: r.Host}) {
		return errors.New("the Host header names another machine")
	}
	for _, origin := range r.Header.Values("Origin") {
		if u, err := url.Parse(origin); err != nil || !isOurs(u) {
			return errors.New("the request comes from a foreign Origin")
		}
	}
	return nil
}

// ReadRequest returns a request's whole body, or answers with an error.
func ReadRequest(w http.ResponseWriter, r *http.Request) (body []byte, ok bool) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequestSize))
	_ = control.SetReadDeadline(time.Time{})
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		message := fmt.Sprintf("mcptape: the request is larger than %d MiB", MaxRequestSize>>20)
		http.Error(w, message, http.StatusRequestEntityTooLarge)
	} else if err != nil {
		http.Error(w, "mcptape: "+err.Error(), http.StatusBadRequest)
	}
	return body, err == nil
}
