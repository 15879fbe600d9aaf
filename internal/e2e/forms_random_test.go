package e2e

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/e2e/browser"
)

var formSessions = flag.Int("form-sessions", 2, "how many seeded random sessions to run in the form")

// formSession is someone working in the cases' form, with all that they have entered and not taken back.
type formSession struct {
	formTab
	random *rand.Rand
	dev    user
	second formTab
	name   string
	// fields holds what was last typed, by the name of its control. comments were typed into the YAML, or uploaded.
	fields       map[string]string
	comments     []string
	broken       bool
	count, zones int
}

const syntaxError = "\tbroken: [\n"

// word returns a word that has not been used yet.
func (s *formSession) word() string {
	s.count++
	return fmt.Sprintf("word%c%c", 'a'+s.count/26, 'a'+s.count%26)
}

func (s *formSession) editField() {
	name := []string{"values:note", `values:example\.com/team\.name`, "values:tags.team", "reason"}[s.random.IntN(4)]
	s.fields[name] = s.word()
	s.Type(control(name), s.fields[name])
}

// editYAML replaces the first match of a text in the YAML, as a person does who selects it and types.
func (s *formSession) editYAML(old, text string) {
	s.Await(fmt.Sprintf(`((at) => at >= 0 && (values.focus(), values.setSelectionRange(at, at + %d), document.execCommand(%q, false, %q)))
		(values.value.indexOf(%q))`, len(old), map[bool]string{true: "delete", false: "insertText"}[text == ""], text, old))
}

func (s *formSession) typeComment() {
	s.comments = append(s.comments, s.word())
	s.editYAML("", "# "+s.comments[len(s.comments)-1]+"\n")
}

func (s *formSession) breakOrMend() {
	if s.broken {
		s.editYAML(syntaxError, "")
	} else {
		s.editYAML("", syntaxError)
	}
	s.broken = !s.broken
}

// paste replaces all of the YAML, on purpose.
func (s *formSession) paste() {
	s.mend()
	s.zones = 2
	s.comments = []string{s.word()}
	s.fields = map[string]string{"values:note": s.word(), "reason": s.fields["reason"]}
	s.Paste("#values", fmt.Sprintf("# %s\nnote: %s\n", s.comments[0], s.fields["values:note"]))
	s.settle()
}

// pasteManifest replaces the YAML too. A field is edited before the answer has come.
func (s *formSession) pasteManifest() {
	s.mend()
	s.zones, s.comments = 2, nil
	s.fields = map[string]string{"values:note": s.word(), "reason": s.fields["reason"]}
	s.Paste("#values", fmt.Sprintf("apiVersion: k0rdent.mirantis.com/v1beta1\nkind: ClusterDeployment\nmetadata: {name: %s}\n"+
		"spec: {template: cases-1-0-0, credential: demo, config: {note: %s}}\n", s.name, s.fields["values:note"]))
	s.editField()
	s.settle()
}

func (s *formSession) addZone() {
	s.mend()
	s.editField()
	s.Click(button("add values:zones"), "")
	name := fmt.Sprintf("values:zones[%d]", s.zones)
	s.zones++
	s.fields[name] = s.word()
	s.Type(control(name), s.fields[name])
}

func (s *formSession) chooseMode() {
	s.fields["values:network.mode"] = []string{"direct", "proxy"}[s.random.IntN(2)]
	s.Choose(control("values:network.mode"), s.fields["values:network.mode"])
}

// upload adds a file, which stands after the text for as long as that has a syntax error.
func (s *formSession) upload() {
	s.comments = append(s.comments, s.word())
	s.Eval(fmt.Sprintf(`((files) => {
		files.items.add(new File([%q], "a.yaml"));
		return editor.dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true, cancelable: true}));
	})(new DataTransfer())`, fmt.Sprintf("# %s\ntuning: {depth: %d}\n", s.comments[len(s.comments)-1], s.count)))
	s.settle()
}

func (s *formSession) reload() {
	s.Navigate("location.reload()")
	s.settle()
}

func (s *formSession) leaveAndGoBack() {
	s.Navigate(`location.assign("/account")`)
	s.Navigate("history.back()")
	s.settle()
}

func (s *formSession) startOverAndUndo() {
	s.settle()
	s.Click("#start-over", "")
	s.awaitValue("name", "")
	s.Click("#undo", "")
	s.settle()
}

func (s *formSession) editInSecondTab() {
	s.editField()
	s.settle()
	s.second.Visit(s.Eval("location.href"))
	theirs := s.word()
	s.second.Type(control("reason"), theirs)
	s.second.Await(fmt.Sprintf(`fetch(location.href).then((r) => r.text()).then((text) => (window.stored = text.includes(%q))) && window.stored`, theirs))
	s.editField()
	s.settle()
	s.second.Navigate("location.reload()")
	s.second.awaitValue("reason", theirs)
}

func (s *formSession) editOffline() {
	s.settle()
	s.Eval(`(window.online = fetch, window.fetch = () => Promise.reject(new Error("offline")))`)
	s.editField()
	s.Click(button("review"), "")
	s.See("#editor-status", "cannot be reached")
	s.Eval(`(window.fetch = online)`)
	if s.random.IntN(2) == 0 {
		s.reload()
	}
}

func (s *formSession) failToSubmit() {
	s.mend()
	s.ClickThrough(button("review"), "")
	s.dev.post("/requests", fields{"kind": "create", "cluster": s.name, "template": "cases", "target": "git"}).expect(http.StatusCreated)
	s.ClickThrough("button", "Submit request")
	s.See(".notice", "The name is taken")
	s.ClickThrough("button", "Back to the form")
	s.name += "x"
	s.Type("#name", s.name)
}

func (s *formSession) mend() {
	if s.broken {
		s.breakOrMend()
	}
	s.settle()
}

// settle waits until the page has been answered, and shows all that has been entered.
func (s *formSession) settle() {
	s.t.Helper()
	s.Await(`window.editor && (document.activeElement.blur(), true)`)
	s.awaitValue("name", s.name)
	inYAML := s.comments
	for name, text := range s.fields {
		s.awaitValue(name, text)
		if name != "reason" && !s.broken {
			inYAML = append(inYAML, text)
		}
	}
	for _, word := range inYAML {
		s.Await(fmt.Sprintf("values.value.includes(%q)", word))
	}
	s.Await(fmt.Sprintf(`!("busy" in editor.dataset) && !("keepsTyped" in values.dataset) && !!document.querySelector("#stale") === %t`, s.broken))
}

func TestWhatIsSubmittedIsWhatWasShownWhateverIsDoneInTheForm(t *testing.T) {
	t.Parallel()
	d, form := startFormsDemo(t)
	for seed := range *formSessions {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &formSession{
				formTab: formTab{browser.Open(t), t}, second: formTab{browser.Open(t), t}, random: rand.New(rand.NewPCG(uint64(seed), 0)),
				dev: user{t: t, url: d.URL, token: d.Token(t, "acme-dev"), org: "acme"}, name: fmt.Sprint("s", seed, "-c"), fields: map[string]string{}, zones: 2,
			}
			s.UseToken(s.dev.token)
			s.second.UseToken(s.dev.token)
			s.Visit(d.URL + form)
			s.Type("#name", s.name)
			steps := []func(){
				s.paste, s.pasteManifest, s.upload, s.addZone, s.chooseMode,
				s.reload, s.leaveAndGoBack, s.startOverAndUndo, s.editInSecondTab, s.editOffline, s.failToSubmit,
			}
			for range 5 {
				steps = append(steps, s.editField, s.typeComment, s.breakOrMend)
			}
			// Typing does not wait for the server's answer, so many steps meet a post that is still on its way.
			for _, i := range s.random.Perm(len(steps)) {
				steps[i]()
			}
			s.mend()
			shown := s.Eval("values.value")
			s.ClickThrough(button("review"), "")
			s.ClickThrough("button", "Submit request")
			submitted := s.dev.request(path.Base(s.Eval("location.pathname")))
			equal(t, "the values", submitted.Values, shown)
			equal(t, "the reason", submitted.Reason, s.fields["reason"])
			equal(t, "the manifests have the note", strings.Contains(submitted.Manifests, s.fields["values:note"]), true)
		})
	}
}
