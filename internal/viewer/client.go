package viewer

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"time"
)

const localTimeout = time.Second

// localClient talks to other mcptape processes. It uses no proxy and follows
// no redirect, so a request reaches only the port that it was sent to.
var localClient = &http.Client{
	Transport:     &http.Transport{Proxy: nil, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// getLocal requests path from a loopback port. Connecting and receiving the
// headers may take localTimeout together; only ctx limits the body.
func getLocal(ctx context.Context, port int, path string, header http.Header) (*http.Response, error) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(localTimeout, cancel)
	defer timer.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, localURL(port, path), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	return localClient.Do(request)
}

func localURL(port int, path string) string { return fmt.Sprintf("http://127.0.0.1:%d%s", port, path) }
