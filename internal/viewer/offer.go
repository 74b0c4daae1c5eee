package viewer

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/internal/input"
	"github.com/mcptape/mcptape/internal/record"
	"github.com/mcptape/mcptape/internal/transport"
	"github.com/mcptape/mcptape/tape"
)

const (
	// offersDir holds a file for each recorder whose tape is not in the directory. It says where to fetch that tape, and holds none of it.
	offersDir = "live"
	// maxHistory bounds what such a recorder keeps for a viewer that comes late.
	maxHistory = 32 << 20
	portRetry  = time.Second
)

// Accompany serves the viewer beside a recording, until the returned function is
// called. Of several recorders one holds the port, and another takes over when it ends.
func Accompany(sink *record.Sink, in *input.Input, port int, warnf func(string, ...any)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	v, err := New(&input.Input{Dir: in.Dir}, nil)
	withdraw := func() {}
	if err == nil && (sink.Discard || sink.Path != "") {
		h := &history{}
		h.grown.L = &h.mu
		sink.Copy = h
		withdraw, err = h.offer(v.dir)
	}
	if err != nil {
		warnf("recording without the viewer: %v", err)
		return cancel
	}
	go v.serveWhenFree(ctx, port, warnf)
	return func() { cancel(); withdraw() }
}

func (v *Viewer) serveWhenFree(ctx context.Context, port int, warnf func(string, ...any)) {
	listener, err := Listen(port)
	switch {
	case err == nil:
		warnf("viewer at %s", v.URL(listener.Port()))
	case v.IsServedAt(port):
		warnf("viewer at %s", v.URL(port))
	default:
		warnf("%v; the viewer starts when it can, or run mcptape view", err)
	}
	for ; err != nil; listener, err = Listen(port) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(portRetry):
		}
	}
	_ = v.Serve(ctx, listener) // the recording goes on without it
}

// A history holds a recording's latest lines, and its first, for any number of readers at their own pace.
type history struct {
	mu      sync.Mutex
	grown   sync.Cond
	header  []byte
	lines   [][]byte
	dropped int
	size    int
}

func (h *history) Write(line []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lines, h.size = append(h.lines, bytes.Clone(line)), h.size+len(line)
	if h.header == nil {
		h.header = h.lines[0]
	}
	for h.size > maxHistory && len(h.lines) > 1 {
		h.size -= len(h.lines[0])
		h.lines[0], h.lines, h.dropped = nil, h.lines[1:], h.dropped+1
	}
	h.grown.Broadcast()
	return len(line), nil
}

// line waits for the line with that number, or the oldest that is left, and returns the number after it.
func (h *history) line(number int) ([]byte, int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for number >= h.dropped+len(h.lines) {
		h.grown.Wait()
	}
	if number == 0 {
		return h.header, 1
	}
	number = max(number, h.dropped)
	return h.lines[number-h.dropped], number + 1
}

// offer lets any viewer of dir, and nobody else, fetch the history.
func (h *history) offer(dir tape.Dir) (withdraw func(), err error) {
	folder, secret := filepath.Join(string(dir), offersDir), rand.Text()
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	listener, err := Listen(0)
	if err != nil {
		return nil, err
	}
	file, _, err := fsutil.Append(filepath.Join(folder, tape.NewID()), 0o600)
	if err == nil {
		_, err = fmt.Fprintln(file, listener.Port(), secret)
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go h.send(conn, secret)
		}
	}()
	return func() { _, _, _ = listener.Close(), file.Close(), os.Remove(file.Name()) }, err
}

func (h *history) send(conn net.Conn, secret string) {
	defer conn.Close()
	given := make([]byte, len(secret))
	_ = conn.SetReadDeadline(time.Now().Add(transport.Grace))
	if _, err := io.ReadFull(conn, given); err != nil || subtle.ConstantTimeCompare(given, []byte(secret)) != 1 {
		return
	}
	for number, err := 0, error(nil); err == nil; {
		var line []byte
		line, number = h.line(number)
		_, err = conn.Write(line)
	}
}

func offers(dir tape.Dir) (ids []string) {
	files, _ := os.ReadDir(filepath.Join(string(dir), offersDir))
	for _, file := range files {
		ids = append(ids, file.Name())
	}
	return ids
}

// takeOffer returns the recording, or nil. It removes the offer of a recorder that was killed.
func takeOffer(dir tape.Dir, id string) io.Reader {
	path := filepath.Join(string(dir), offersDir, id)
	content, _ := os.ReadFile(path)
	var port int
	var secret string
	if _, err := fmt.Sscanln(string(content), &port, &secret); err != nil {
		return nil
	}
	if !fsutil.InUse(path) {
		_ = os.Remove(path)
		return nil
	}
	conn, err := net.DialTimeout("tcp", fmt.Sprintf("127.0.0.1:%d", port), time.Second)
	if err != nil {
		return nil
	}
	_, _ = io.WriteString(conn, secret) // a failure shows in reading
	return conn
}
