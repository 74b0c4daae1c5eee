package viewer

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/mcptape/mcptape/internal/fsutil"
	"github.com/mcptape/mcptape/tape"
)

// A recorder whose tape is not in the tape directory streams it over HTTP. To
// tell viewers, it puts an offer in the directory: a file that holds "PORT SECRET".

const (
	offersDir = "live"
	// maxHistory bounds what the recorder keeps for a viewer that comes late.
	maxHistory = 32 << 20
)

// makeOffer lets any viewer of dir, and nobody else, fetch what is written to lines.
// Withdraw gives the viewers a moment to receive the last lines.
func makeOffer(dir tape.Dir) (lines io.Writer, withdraw func(), err error) {
	listener, err := Listen(0)
	if err != nil {
		return nil, nil, err
	}
	secret := rand.Text()
	file, err := createOfferFile(dir, listener.Port(), secret)
	if err != nil {
		_ = listener.Close()
		return nil, nil, err
	}
	h := newHistory(maxHistory)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = listener.Serve(ctx, streamHandler(h, secret)) }) // the recording goes on without it
	withdraw = func() {
		removeOfferFile(file)
		cancel()
		serving.Wait()
	}
	return h, withdraw, nil
}

// createOfferFile returns the file open, which marks it as in use for as long as the recorder lives.
func createOfferFile(dir tape.Dir, port int, secret string) (*os.File, error) {
	folder := filepath.Join(string(dir), offersDir)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	file, _, err := fsutil.Append(filepath.Join(folder, tape.NewID()), 0o600)
	if err != nil {
		return nil, err
	}
	if _, err := fmt.Fprintln(file, port, secret); err != nil {
		removeOfferFile(file)
		return nil, err
	}
	return file, nil
}

func removeOfferFile(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name()) // if this fails, the next viewer removes it
}

// streamHandler sends each line as it comes, until the client has gone or the server stops.
func streamHandler(h *history, secret string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !isSecret(r.Header.Get("Authorization"), "Bearer "+secret) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "mcptape: the request lacks the recorder's secret", http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/jsonl")
		control := http.NewResponseController(w)
		// The first line may come much later than the headers.
		if err := control.Flush(); err != nil {
			return
		}
		for line := range h.follow(r.Context()) {
			if _, err := w.Write(line); err != nil {
				return
			}
			if err := control.Flush(); err != nil {
				return
			}
		}
	}
}

// offers returns the ids of the offers in dir.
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
	return &offeredTape{port: port, secret: secret}
}

// An offeredTape reads a recorder's response, and closes it at the end. It makes its
// request at the first Read, so that a suspended recorder holds up only its own tape.
type offeredTape struct {
	port   int
	secret string
	body   io.ReadCloser
}

func (t *offeredTape) request() error {
	response, err := getLocal(context.Background(), t.port, "/", http.Header{"Authorization": {"Bearer " + t.secret}})
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return fmt.Errorf("the recorder answered HTTP %s", response.Status)
	}
	t.body = response.Body
	return nil
}

func (t *offeredTape) Read(p []byte) (int, error) {
	if t.body == nil {
		if err := t.request(); err != nil {
			return 0, err
		}
	}
	n, err := t.body.Read(p)
	if err != nil {
		_ = t.body.Close()
	}
	// A recorder that is killed cannot finish its response, but its tape has simply ended.
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return n, io.EOF
	}
	return n, err
}
