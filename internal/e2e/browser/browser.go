// Package browser drives Chromium for tests, with real clicks and keys.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
)

// waitLimit is how long a page may take on a busy machine.
const waitLimit = 90 * time.Second

// Tab is one tab of a browser with no history. A script's exception or a breach of the content policy fails the test.
type Tab struct {
	t          testing.TB
	ctx        context.Context
	scriptless bool
	asked      *atomic.Int32
}

// chromium is the one browser process of a test binary, since starting it costs more than most tests do. It can resolve no host.
var chromium = rig.Shared(func(t testing.TB) *context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(need.Program(t, "chromium")),
		chromedp.WSURLReadTimeout(waitLimit),
		chromedp.WindowSize(1360, 900),
		chromedp.DisableGPU,
		// Nobody sees a spinner or the browser's own toolbar, and drawing them without a GPU takes much of the tests' time.
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"+
			"PreloadTopChromeWebUI,SpareRendererForSitePerProcess,OptimizationHints"),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &ctx
})

// Open opens a tab with cookies and storage of its own, and closes it when the test ends. TestMain must call rig.Main.
func Open(t testing.TB) *Tab {
	t.Helper()
	var mu sync.Mutex
	var faults []string
	dialogs := make(chan struct{}, 1)
	ctx, closeTab := chromedp.NewContext(*chromium(t), chromedp.WithNewBrowserContext(), chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, event.ExceptionDetails.Exception.Description)
		case *page.EventJavascriptDialogOpening:
			dialogs <- struct{}{}
		case *log.EventEntryAdded:
			if event.Entry.Source == "security" {
				faults = append(faults, event.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Errorf("in the page: %s", fault)
		}
	})
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	tab := &Tab{t: t, ctx: ctx, asked: new(atomic.Int32)}
	go tab.acceptDialogs(dialogs)
	// Tests use several tabs at once, and each has to behave as the one in front.
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	tab.check(err)
	return tab
}

// For returns the same tab, reporting to a subtest.
func (tab *Tab) For(t testing.TB) *Tab {
	same := *tab
	same.t = t
	return &same
}

func (tab *Tab) acceptDialogs(opened <-chan struct{}) {
	for {
		select {
		case <-tab.ctx.Done():
			return
		case <-opened:
			tab.asked.Add(1)
			// If this fails, the step that opened the dialog times out.
			_, _ = chromedp.Call(tab.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		}
	}
}

// TimesAsked counts the dialogs that pages have opened, such as the question whether to leave. Each is answered with yes.
func (tab *Tab) TimesAsked() int { return int(tab.asked.Load()) }

// Navigate runs a script that leaves the page, such as history.back(), and waits for the next.
func (tab *Tab) Navigate(script string) {
	tab.t.Helper()
	tab.Eval("(window.left = true, setTimeout(() => " + script + "))")
	tab.Await("!window.left")
}

// Do runs chromedp's own actions.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	ctx, cancel := context.WithTimeout(tab.ctx, waitLimit)
	defer cancel()
	tab.check(chromedp.Do(ctx, actions...))
}

func (tab *Tab) check(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

// DisableScripts turns JavaScript off for pages. The test's own expressions still run.
func (tab *Tab) DisableScripts() {
	tab.scriptless = true
	tab.allowScripts(false)
}

func (tab *Tab) allowScripts(allowed bool) {
	_, err := chromedp.Call(tab.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !allowed})
	tab.check(err)
}

// AcceptAnyCertificate turns off the browser's TLS checks, for a test server with a self-signed certificate.
func (tab *Tab) AcceptAnyCertificate() {
	_, err := chromedp.Call(tab.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	tab.check(err)
}

// Visit loads a page.
func (tab *Tab) Visit(url string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(url))
}

// Eval returns the value of a JavaScript expression, as text.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	value, err := tab.eval("String(" + expression + ")")
	tab.check(err)
	return value
}

func (tab *Tab) eval(expression string) (string, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, waitLimit)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[string](expression))
}

// Await waits, across navigations, until an expression is truthy on a loaded page, and returns it as text.
func (tab *Tab) Await(expression string) string {
	tab.t.Helper()
	for deadline := time.Now().Add(waitLimit); ; time.Sleep(30 * time.Millisecond) {
		value, err := tab.eval(`String(document.readyState === "complete" && (` + expression + `) || "")`)
		if value != "" {
			return value
		}
		if time.Now().After(deadline) {
			tab.Screenshot("failed-" + strings.ReplaceAll(tab.t.Name(), "/", "-"))
			tab.t.Fatalf("never true (%v): %s\nat %s:\n%s", err, expression, tab.Eval("location.href"), tab.Eval("document.body.innerText"))
		}
	}
}

// Find returns a JavaScript expression for the first visible element that matches the selector and contains the text.
func Find(selector, text string) string {
	arguments, _ := json.Marshal([]string{selector, text})
	const find = `([s, t]) => [...document.querySelectorAll(s)].find((e) => e.checkVisibility() && e.textContent.includes(t))`
	return fmt.Sprintf("(%s)(%s)", find, arguments)
}

// See waits for a visible element that contains the text, and returns all of its text.
func (tab *Tab) See(selector, text string) string {
	tab.t.Helper()
	return tab.Await(Find(selector, text) + `?.textContent.concat(" ")`)
}

// Click clicks the first visible element that contains the text, once nothing covers it.
func (tab *Tab) Click(selector, text string) {
	tab.t.Helper()
	var x, y float64
	_, err := fmt.Sscan(tab.Await(`((e) => {
		if (!e) return;
		e.scrollIntoView({block: "center", behavior: "instant"});
		const box = e.getClientRects()[0], x = box.x + box.width / 2, y = box.y + box.height / 2;
		return e.contains(document.elementFromPoint(x, y)) && x + " " + y;
	})(`+Find(selector, text)+`)`), &x, &y)
	tab.check(err)
	tab.Do(chromedp.MouseClickXY(x, y))
}

// ClickThrough clicks a link or button, and waits for the page that this leads to.
func (tab *Tab) ClickThrough(selector, text string) {
	tab.t.Helper()
	tab.Await(Find(selector, text) + " && (window.left = true)")
	tab.Click(selector, text)
	tab.Await("!window.left")
}

// Type replaces a field's text key by key.
func (tab *Tab) Type(selector, text string) {
	tab.t.Helper()
	tab.selectAll(selector)
	tab.Do(chromedp.KeyEvent(text))
}

// Paste replaces a field's text at once.
func (tab *Tab) Paste(selector, text string) {
	tab.t.Helper()
	tab.selectAll(selector)
	_, err := chromedp.Call(tab.ctx, input.InsertText, input.InsertTextParams{Text: text})
	tab.check(err)
}

// Choose picks an option of a select by its value.
func (tab *Tab) Choose(selector, value string) {
	tab.t.Helper()
	tab.Await(fmt.Sprintf(`((e) => {
		if (!e) return;
		e.value = %q;
		for (const name of ["input", "change"]) e.dispatchEvent(new Event(name, {bubbles: true}));
		return e.selectedIndex >= 0;
	})(%s)`, value, Find(selector, "")))
}

// UseToken sends an API token with every request, in place of signing in.
func (tab *Tab) UseToken(token string) {
	tab.t.Helper()
	headers := network.Headers{"Authorization": "Bearer " + token}
	_, err := chromedp.Call(tab.ctx, network.SetExtraHTTPHeaders, network.SetExtraHTTPHeadersParams{Headers: headers})
	tab.check(err)
}

// Emulate sets the window's width, and whether the user prefers "light" or "dark".
func (tab *Tab) Emulate(width int64, scheme string) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, 900))
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	tab.check(err)
}

func (tab *Tab) selectAll(selector string) {
	tab.t.Helper()
	tab.Await(`((e) => e && (e.focus(), e.select?.(), document.activeElement === e))(` + Find(selector, "") + `)`)
}

// Screenshot saves the whole page as NAME.png in $SLIPWAY_SCREENSHOTS, if that is set.
func (tab *Tab) Screenshot(name string) {
	tab.t.Helper()
	if folder := os.Getenv("SLIPWAY_SCREENSHOTS"); folder != "" {
		image, err := chromedp.Run(tab.ctx, chromedp.FullScreenshot(100))
		tab.check(err)
		tab.check(os.WriteFile(filepath.Join(folder, name+".png"), image, 0o600))
	}
}
