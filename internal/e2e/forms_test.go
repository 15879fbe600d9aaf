package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"slipway.dev/slipway/internal/demo"
	"slipway.dev/slipway/internal/demo/demotest"
	"slipway.dev/slipway/internal/e2e/browser"
)

// casesTemplate has a field for each way in which forms are known to go wrong.
var casesTemplate = map[string]string{
	"template.yaml": `driver: k0rdent
settings: {template: cases-1-0-0}
locked: [region]
form: {featured: [storage, network, proxy, tags, zones, balancer, note, region, "example\\.com/team\\.name"]}
`,
	"values.yaml": "tags: {team: a}\nzones: [a, b]\nregion: north\n",
	"values.schema.json": `{"type": "object", "properties": {
	"note": {"type": "string", "pattern": "^[a-z]{5,40}$"},
	"region": {"type": "string"},
	"example.com/team.name": {"type": "string"},
	"storage": {"type": "object", "oneOf": [
		{"title": "Disk", "additionalProperties": false, "properties": {"size": {"type": "integer", "default": 10}}},
		{"title": "Bucket", "required": ["bucket"], "properties": {"bucket": {"type": "string"}}}]},
	"network": {"type": "object", "properties": {"mode": {"enum": ["direct", "proxy"]}}, "allOf": [
		{"if": {"required": ["mode"], "properties": {"mode": {"const": "proxy"}}}, "then": {"properties": {"auth": {"type": "boolean"}}}},
		{"if": {"required": ["auth"], "properties": {"auth": {"const": true}}}, "then": {"properties": {"user": {"type": "string"}}}}]},
	"proxy": {"type": "object", "required": ["url"], "properties": {"url": {"type": "string"}, "port": {"type": "integer"}}},
	"tags": {"type": "object", "additionalProperties": {"type": "string"}},
	"zones": {"type": "array", "items": {"type": "string"}},
	"balancer": {"type": "object", "properties": {"public": {"type": "boolean", "default": true}}},
	"tuning": {"type": "object", "properties": {"a": {}, "b": {}, "c": {}, "d": {}, "e": {}, "f": {},
		"depth": {"type": "integer", "description": "How far the queue reaches."}}}}}`,
}

// startFormsDemo runs a demo with no hub, and returns it with the address of the cases' form.
func startFormsDemo(t *testing.T, templates ...string) (demotest.Demo, string) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "cases")
	must(t, os.Mkdir(folder, 0o700))
	for name, text := range casesTemplate {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	d := demotest.Start(t, demo.Options{Assets: t.TempDir(), Templates: append(templates, folder)})
	return d, "/orgs/acme/new/cases"
}

// formTab is a tab that shows the editor.
type formTab struct {
	*browser.Tab
	t *testing.T
}

func control(name string) string  { return fmt.Sprintf("[name=%q]:not([type=hidden])", name) }
func button(action string) string { return fmt.Sprintf("button[value=%q]", action) }

func (f formTab) signIn(url string) {
	f.Visit(url)
	f.ClickThrough("button", "acme-dev")
}

// choose picks an option as the keyboard does, by its first letters.
func (f formTab) choose(name, label string) {
	f.t.Helper()
	f.Type(control(name), label[:1])
}

func (f formTab) awaitValue(name, want string) {
	f.t.Helper()
	f.Await(fmt.Sprintf(`!("busy" in editor.dataset) && %s?.value === %q`, browser.Find(control(name), ""), want))
}

func (f formTab) awaitGone(selector string) {
	f.t.Helper()
	f.Await("!" + browser.Find(selector, ""))
}

func TestFormsInABrowser(t *testing.T) {
	t.Parallel()
	d, path := startFormsDemo(t)
	tab := browser.Open(t)
	formTab{tab, t}.signIn(d.URL + path)

	run := func(name string, steps func(f formTab)) {
		t.Run(name, func(t *testing.T) {
			f := formTab{tab.For(t), t}
			f.Visit(d.URL + path + "?name=c1")
			steps(f)
		})
	}

	run("going back to a branch restores its default", func(f formTab) {
		f.choose("values-branch:storage", "Bucket")
		f.Type(control("values:storage.bucket"), "logs")
		f.awaitValue("values", "storage:\n  bucket: logs\n")
		f.choose("values-branch:storage", "Disk")
		f.awaitValue("values", "")
		f.See(control("values:storage.size")+`[placeholder="10 (default)"]`, "")
	})
	run("dependants leave with what revealed them", func(f formTab) {
		f.choose("values:network.mode", "proxy")
		f.choose("values:network.auth", "Yes")
		f.Type(control("values:network.user"), "me")
		f.awaitValue("values", "network:\n  mode: proxy\n  auth: true\n  user: me\n")
		f.choose("values:network.mode", "direct")
		f.awaitValue("values", "network:\n  mode: direct\n")
		f.awaitGone(control("values:network.auth") + "," + control("values:network.user"))
	})
	run("an optional object is absent until a field is filled", func(f formTab) {
		f.See("#summary", "Ready to review")
		f.Type(control("values:proxy.port"), "80")
		f.See("#summary", "Proxy › URL")
		f.Type(control("values:proxy.port"), kb.Backspace)
		f.awaitValue("values", "")
		f.See("#summary", "Ready to review")
	})
	run("a default entry is renamed, and focus moves on", func(f formTab) {
		f.Type(control("values-key:tags.team"), "owner"+kb.Tab)
		f.awaitValue("values", "tags:\n  owner: a\n  team: null\n")
		f.Await(`document.activeElement.name === "values:tags.owner"`)
	})
	run("a default entry is removed", func(f formTab) {
		f.Click(button("remove values:tags.team"), "")
		f.awaitValue("values", "tags:\n  team: null\n")
		f.awaitGone(control("values:tags.team"))
	})
	run("Enter adds an entry and never removes one", func(f formTab) {
		f.Type(control("values:zones[0]"), "c"+kb.Enter)
		f.awaitValue("values", "zones:\n  - c\n  - b\n")
		f.Click(button("down values:zones[0]"), "")
		f.awaitValue("values:zones[0]", "b")
		f.Type(control("labels-new:"), "team"+kb.Enter)
		f.Await(`document.activeElement.name === "labels:team"`)
	})
	run("a key with dots is one key", func(f formTab) {
		f.Type(control(`values:example\.com/team\.name`), "ops")
		f.awaitValue("values", "example.com/team.name: ops\n")
	})
	run("ticking a box after a paste changes one line", func(f formTab) {
		const pasted = "# mine\nunknown:\n  deep: [1, 2]\n\nbalancer:\n  public: true # for now\n"
		f.Paste("#values", pasted)
		f.See("#summary", "unknown")
		f.Click(control("values:balancer.public"), "")
		f.awaitValue("values", strings.Replace(pasted, "true", "false", 1))
	})
	run("typing is checked without losing focus or keys", func(f formTab) {
		f.Type(control("values:note"), "ab")
		f.See("#values-note_problems", "Must be 5 to 40 lower-case letters")
		f.Do(chromedp.KeyEvent("cdefghijklmnopqrstuvwxyz"))
		f.awaitValue("values", "note: abcdefghijklmnopqrstuvwxyz\n")
		f.awaitGone("#values-note_problems")
		f.Click(button("reset values:note"), "")
		f.awaitValue("values:note", "")
	})
	run("on a slow network, edits in the form and the YAML both arrive", func(f formTab) {
		f.Eval(`((real) => {
			const released = new Promise((resolve) => (window.release = resolve));
			window.fetch = (...request) => released.then(() => real(...request));
		})(fetch)`)
		f.Type(control("values:note"), "early")
		f.Await(`"busy" in editor.dataset`)
		f.Type("#values", "tuning: {depth: 1}"+kb.Enter)
		f.Eval("release()")
		f.awaitValue("values", "tuning: {depth: 1}\nnote: early\n")
	})
	run("search reaches into a shut section", func(f formTab) {
		f.awaitGone(control("values:tuning.depth"))
		f.Type("#q", "queue")
		f.Type(control("values:tuning.depth"), "3")
		f.awaitValue("values", "tuning:\n  depth: 3\n")
	})
	run("a locked field has no say, in the form or the YAML", func(f formTab) {
		f.See(control("values:region")+":disabled", "")
		f.Paste("#values", "region: south\n")
		f.See("#summary", "is locked")
	})
	run("dropped files are layered, and a secret goes nowhere", func(f formTab) {
		f.Eval(`((files) => {
			files.items.add(new File(["note: first\ntuning: {depth: 1}\npassword: hunter2\n"], "a.yaml"));
			files.items.add(new File(["note: second\n"], "b.yaml"));
			return editor.dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true, cancelable: true}));
		})(new DataTransfer())`)
		f.awaitValue("values", "note: second\ntuning: {depth: 1}\n")
		f.See("#notes", "a.yaml, line 3")
		if strings.Contains(f.Eval("document.body.innerHTML + JSON.stringify(sessionStorage)"), "hunter2") {
			f.t.Error("the secret is in the page or the draft")
		}
	})
	run("a double click removes one item, and that can be undone", func(f formTab) {
		f.Paste("#values", "zones: [a, b, c]\n")
		f.awaitValue("values:zones[2]", "c")
		f.Click(button("remove values:zones[0]"), "")
		f.awaitValue("values:zones[0]", "b")
		f.Eval(browser.Find(button("remove values:zones[0]"), "") + `.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true, detail: 2}))`)
		f.awaitValue("values", "zones: [b, c]\n")
		f.Click("#undo", "")
		f.awaitValue("values", "zones: [a, b, c]\n")
	})
	run("a problem leads to its line, which has its number", func(f formTab) {
		f.Paste("#values", strings.Repeat("# filler\n", 80)+"note: x\n")
		f.Click("#summary a", "line 81")
		equal(f.t, "the selection", f.Eval("values.value.slice(values.selectionStart, values.selectionEnd)"), "note: x")
		equal(f.t, "the line is numbered and in view", f.Eval(`values_lines.textContent.includes("81") && values_box.scrollTop > 0`), "true")
		f.Inspect("editor-line-numbers")
	})
	run("work survives a reload and a lapsed sign-in, until it is submitted", func(f formTab) {
		f.Type(control("values:note"), "before")
		f.awaitValue("values", "note: before\n")
		f.Visit(d.URL + path)
		f.awaitValue("values:note", "before")

		f.Eval(`void fetch("/auth/logout", {method: "POST"}).then(() => (window.signedOut = true))`)
		f.Await("window.signedOut")
		f.Type(control("values:note"), "after")
		f.See("#editor-status", "signed out")
		f.Navigate("location.reload()")
		equal(f.t, "times asked before leaving", f.TimesAsked(), 1)
		f.ClickThrough("button", "acme-dev")
		f.awaitValue("values", "note: after\n")

		draft := f.Eval("location.href")
		f.ClickThrough(button("review"), "")
		f.ClickThrough("button", "Submit request")
		f.Visit(draft)
		f.See("#draft-missing", "has been submitted")
	})
	run("without scripts, buttons post the form", func(f formTab) {
		f.DisableScripts()
		f.Visit(d.URL + path + "?name=c2")
		f.Type(control("values:note"), "no")
		f.ClickThrough(button("add values:zones"), "")
		f.Type(control("values:zones[2]"), "c"+kb.Enter)
		f.awaitValue("values", "note: \"no\"\nzones:\n  - a\n  - b\n  - \"c\"\n")
		f.ClickThrough(button("open values:tuning"), "")
		f.Type(control("values:tuning.depth"), "deep")
		f.ClickThrough(button("review"), "")
		f.See("#summary", "2 problems")
		f.awaitValue("values:tuning.depth", "deep")
	})
	run("without scripts, Review takes an upload, and Back finds the input", func(f formTab) {
		f.DisableScripts()
		f.Visit(d.URL + path + "?name=c3")
		f.Type(control("values:note"), "typed")
		f.Eval(`((files) => {
			files.items.add(new File(["# Why\ntuning: {depth: 2}\n"], "a.yaml"));
			return document.querySelector("[type=file]").files = files.files;
		})(new DataTransfer())`)
		f.ClickThrough(button("review"), "")
		f.See("#manifests", "depth: 2")
		f.Eval("history.back()")
		f.awaitValue("values:note", "typed")
	})
}
