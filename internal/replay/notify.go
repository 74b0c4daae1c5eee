package replay

import (
	"strings"

	"github.com/mcptape/mcptape/internal/mcp"
	"github.com/mcptape/mcptape/internal/rawjson"
)

// notify sends a recorded notification, if the live client has asked for its kind.
func (p *playback) notify(e event, send func([]byte)) {
	part, err := e.notification.Load()
	if err != nil {
		p.server.Warnf("%v", err)
		return
	}
	msg := p.adapt(part.Msg, nil)
	m := mcp.Parse(msg)
	switch {
	case m.Method == mcp.Progress:
		token := mcp.Meta(p.live.Params, "progressToken")
		if token != nil && !p.server.withholds(m.Method, part) {
			send(rawjson.Set(msg, token, "params", "progressToken"))
		}
	case m.Method == mcp.Acknowledged, m.Method == mcp.Cancelled:
		// These name ids of the recorded session, which mean nothing to the live client.
	case mcp.Meta(m.Params, mcp.MetaSubscription) != nil:
		p.route(m, part)
	case p.wants(m) && !p.server.withholds(m.Method, part):
		send(msg)
	}
}

// wants applies the client's log level and its subscriptions of the legacy era.
func (p *playback) wants(m mcp.Message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch m.Method {
	case mcp.Log:
		return p.wantsLog(rawjson.GetString(m.Params, "level"))
	case mcp.ResourceUpdated:
		return !p.server.facts.subscribes || covers(p.subscribed, m.Name)
	}
	return true
}

func (p *playback) wantsLog(level string) bool {
	minimum := p.logLevel
	if p.live.modern {
		// In the modern era a request gets logs only if it names a level.
		minimum = rawjson.String(mcp.Meta(p.live.Params, mcp.MetaLogLevel))
		if minimum == "" {
			return false
		}
	}
	return mcp.LogLevelRank(level) >= mcp.LogLevelRank(minimum)
}

// covers reports whether uri is one of the subscribed resources, or is under one.
func covers(subscribed map[string]bool, uri string) bool {
	if len(subscribed) < len(uri) {
		for prefix := range subscribed {
			if strings.HasPrefix(uri, prefix) {
				return true
			}
		}
		return false
	}
	for end := range len(uri) + 1 {
		if subscribed[uri[:end]] {
			return true
		}
	}
	return false
}
