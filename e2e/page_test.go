//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// A page is a tab in Chromium. A script error fails the test.
type page struct {
	*workspace
	ctx context.Context
}

func newPage(ws *workspace) *page {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.WindowSize(1440, 860),
		chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	allocator, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(allocator)
	ws.Cleanup(func() {
		closeTab()
		closeBrowser()
	})
	ws.must(chromedp.Listen(ctx, func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			ws.Errorf("the page threw %v", thrown.ExceptionDetails)
		}
	}))
	return &page{ws, ctx}
}

func (p *page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	p.must(chromedp.Do(p.ctx, actions...))
}

func (p *page) open(url string) {
	p.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url))
}

func (p *page) eval(script string) string {
	p.Helper()
	awaited := fmt.Sprintf("(async () => String(await (%s)))()", script)
	result, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](awaited, chromedp.EvalAwaitPromise))
	p.must(err)
	return result
}

// sees waits until the visible text of what selector finds matches pattern.
func (p *page) sees(selector, pattern string) {
	p.Helper()
	const visibleText = `[...document.querySelectorAll(%q)]
		.filter(e => e.checkVisibility())
		.map(e => e.innerText.replace(/\s+/g, " "))
		.join("\n")`
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		text := p.eval(fmt.Sprintf(visibleText, selector))
		if regexp.MustCompile(pattern).MatchString(text) {
			return
		}
		if time.Now().After(deadline) {
			p.Fatalf("%s never matched %s:\n%.3000s", selector, pattern, text)
		}
	}
}

// click presses the mouse on the first element with the given text.
func (p *page) click(selector, text string) {
	p.Helper()
	p.sees(selector, regexp.QuoteMeta(text))
	const centre = `(() => {
		const e = [...document.querySelectorAll(%q)].find(e => e.innerText.replace(/\s+/g, " ").includes(%q));
		e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect();
		return [r.x + r.width / 2, r.y + r.height / 2];
	})()`
	var x, y float64
	_, err := fmt.Sscanf(p.eval(fmt.Sprintf(centre, selector, text)), "%g,%g", &x, &y)
	p.must(err)
	p.do(chromedp.MouseClickXY(x, y))
}

func (p *page) choose(id, value string) {
	p.Helper()
	p.eval(fmt.Sprintf(`(e => {
		e.value = %q;
		e.dispatchEvent(new Event("input"));
		e.dispatchEvent(new Event("change"));
	})(document.getElementById(%q))`, value, id))
}

// search types into the search box, and waits until the text has taken effect.
func (p *page) search(text string) {
	p.Helper()
	p.choose("text", text)
	p.eventually("the search for "+text, func() bool {
		return p.eval(`new URLSearchParams(location.hash.slice(1)).get("text") ?? ""`) == text
	})
}
