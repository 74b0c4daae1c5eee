package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/mcptape/mcptape/internal/testkit/measure"
)

// A client talks to a listener, in one session at a time.
type client struct {
	http    *http.Client
	url     string
	session string
}

var announcedURL = regexp.MustCompile(`(http://127\.0\.0\.1:\d+\S*/mcp)\b`)

// connect waits until a listener has printed its address.
func connect(outputPath string) (*client, error) {
	for range 1000 {
		if found := announcedURL.Find(measure.Must(os.ReadFile(outputPath))); found != nil {
			transport := &http.Transport{DialContext: dial}
			return &client{http: &http.Client{Transport: transport}, url: string(found)}, nil
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil, errors.New("the listener did not print its address")
}

// dial makes a connection that frees its port at once when it is closed. Otherwise hanging up would use up all ports.
func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if tcp, ok := conn.(*net.TCPConn); ok {
		err = tcp.SetLinger(0)
	}
	return conn, err
}

func (c *client) open(method, body string) (*http.Response, error) {
	req := measure.Must(http.NewRequest(method, c.url, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	if c.session != "" {
		req.Header.Set("Mcp-Session-Id", c.session)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return nil, err
	}
	c.session = cmp.Or(c.session, response.Header.Get("Mcp-Session-Id"))
	return response, nil
}

// send makes one request, and checks that its response holds want.
func (c *client) send(method, body, want string) error {
	response, err := c.open(method, body)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if response.StatusCode >= 300 || !strings.Contains(string(text), want) {
		return fmt.Errorf("%s %s got %s: %s", method, body, response.Status, text)
	}
	return err
}

func (c *client) post(body, want string) error { return c.send(http.MethodPost, body, want) }

func (c *client) startSession() error {
	c.session = ""
	return c.post(initialize, "serverInfo")
}

// A step is the ith thing that a client does.
type step func(c *client, i int) error

// repeat returns a client that starts a session, and then takes a step n times.
func repeat(take step) func(*client, int) error {
	return func(c *client, n int) error {
		err := cmp.Or(c.startSession(), c.post(initialized, ""))
		for i := 1; i <= n && err == nil; i++ {
			err = take(c, i)
		}
		return err
	}
}

func finishCall(c *client, i int) error { return c.post(request(i, "echo", note(1)), "echo of") }

// abandonCall does not resume a stream that ends without an answer.
func abandonCall(c *client, i int) error { return c.post(request(i, "stall", "{}"), "working") }

func cancelCall(c *client, i int) error {
	return cmp.Or(abandonCall(c, i), c.post(cancellation(i), ""))
}

func abandonSession(c *client, _ int) error { return c.startSession() }

func finishSession(c *client, _ int) error {
	return cmp.Or(c.startSession(), c.send(http.MethodDelete, "", ""))
}

// atQuestion makes a call, waits until the server asks its question, calls then, and hangs up.
func (c *client) atQuestion(i int, then func() error) error {
	response, err := c.open(http.MethodPost, request(i, "ask", "{}"))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "roots/list") {
			return then()
		}
	}
	return fmt.Errorf("call %d got %s without a question", i, response.Status)
}

func abandonAtQuestion(c *client, i int) error {
	return c.atQuestion(i, func() error { return nil })
}

func cancelAtQuestion(c *client, i int) error {
	return c.atQuestion(i, func() error { return c.post(cancellation(i), "") })
}
