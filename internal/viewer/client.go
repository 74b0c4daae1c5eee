package viewer

import (
	"context"
	"fmt"
	"maps"
	"net/http"
)

// localClient talks to other mcptape processes. It uses no proxy and follows
// no redirect, so a request reaches only the port that it was sent to.
var localClient = &http.Client{
	Transport:     &http.Transport{Proxy: nil, DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// getLocal requests path from a loopback port.
func getLocal(ctx context.Context, port int, path string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, localURL(port, path), nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	return localClient.Do(request)
}

func localURL(port int, path string) string { return fmt.Sprintf("http://127.0.0.1:%d%s", port, path) }
