package browser

import (
	"context"
	"os"
	"path/filepath"

	"github.com/chromedp/chromedp"

	"slipway.dev/slipway/internal/e2e/need"
)

// audit returns a line for each violation. A theme only changes colours, so the second is only put to the rules about those.
const audit = `(async () => {
	const root = document.documentElement, chosen = root.dataset.theme, lines = [];
	const still = new CSSStyleSheet();
	still.replaceSync("* { transition: none !important; animation: none !important }");
	document.adoptedStyleSheets = [still];
	for (const [theme, options] of [["light", {}], ["dark", {runOnly: ["cat.color"], rules: {"color-contrast-enhanced": {enabled: false}}}]]) {
		root.dataset.theme = theme;
		for (const rule of (await axe.run({...options, resultTypes: ["violations"]})).violations) {
			lines.push(...rule.nodes.slice(0, 3).map((node) => [theme, rule.id, node.html.slice(0, 200), node.failureSummary].join(": ")));
		}
	}
	document.adoptedStyleSheets = [];
	chosen === undefined ? delete root.dataset.theme : root.dataset.theme = chosen;
	return lines;
})()`

// Violations returns what axe-core finds wrong with the page as it is now, in the light theme and the dark.
func (tab *Tab) Violations() []string {
	tab.t.Helper()
	axe, err := os.ReadFile(filepath.Join(need.Root(), ".ci", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		need.Missing(tab.t, "axe-core is not installed; see docs/development.md: %v", err)
	}
	if tab.scriptless {
		// axe-core needs timers. The page's own scripts have been passed over, and do not run now.
		tab.allowScripts(true)
		defer tab.allowScripts(false)
	}
	ctx, cancel := context.WithTimeout(tab.ctx, waitLimit)
	defer cancel()
	lines, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](string(axe)+";"+audit, chromedp.EvalAwaitPromise))
	tab.check(err)
	return lines
}

// Inspect fails the test if the page is not accessible, and takes a Screenshot.
func (tab *Tab) Inspect(name string) {
	tab.t.Helper()
	for _, violation := range tab.Violations() {
		tab.t.Errorf("%s: %s", name, violation)
	}
	tab.Screenshot(name)
}
