package editor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/editor"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/usecasetest"
)

const (
	starter  = "capi-starter"
	replicas = "values:controlPlane.replicas"
	three    = "controlPlane:\n  replicas: 3\n"
)

func TestTwoTabsOnOneDraftEachKeepTheirWork(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		first := openNew(t, p, starter)
		first.post("name", "one")
		second := first.reopened()
		second.post("name", "two")
		first.post(replicas, "3")
		expect.Contains(t, first.Notes, "another tab")
		expect.Equal(t, "the first tab's name", first.reopened().Spec.Name, "one")
		expect.Equal(t, "the second tab's name", second.reopened().Spec.Name, "two")
		first.expectValues(three)
		second.expectValues("")
		expect.Equal(t, "drafts", len(first.titles()), 2)
	})
}

func TestADraftIsItsUsersAloneAndExpires(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		f := openNew(t, p, starter)
		f.post("do", "open values:variables")
		expect.Equal(t, "drafts in which nothing was entered", f.titles(), nil)
		f.post("name", "mine")
		expect.Contains(t, f.titles(), "mine")

		other := *f
		other.form.Caller = p.As(usecasetest.Dev2)
		expect.Equal(t, "another user finds it missing", other.reopened().Missing, true)
		expect.NoError(t, f.service.Discard(t.Context(), other.form.Caller, usecasetest.Org, f.HiddenFields()))
		_, err := f.service.Drafts(t.Context(), p.As(usecasetest.Viewer), usecasetest.Org)
		expect.Refused(t, err, cluster.Forbidden)

		old := f.HiddenFields()
		f.post("name", "newer")
		expect.NoError(t, f.service.Discard(t.Context(), f.form.Caller, usecasetest.Org, old))
		expect.Equal(t, "a draft that has changed since is gone", f.reopened().Missing, false)

		p.Restart(15 * 24 * time.Hour)
		f.service.Requests = p.Requests
		expect.Equal(t, "it has expired", f.reopened().Missing, true)
	})
}

func TestAFieldThatIsEditedWhileTheYAMLIsBrokenWaitsForIt(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		f := openNew(t, p, starter)
		f.post("name", "c", "values", "version: [\n")
		f.post(replicas, "3")
		expect.Equal(t, "reviewable", f.Reviewable(), false)
		f = f.reopened()
		f.post("values", "version: v1.33.5\n", "typing", "true")
		expect.Equal(t, "the page keeps the typed YAML", f.KeepsTyped, false)
		f.expectValues("version: v1.33.5\n" + three)
		expect.NoError(t, f.service.Review(t.Context(), f.form, f.Page))
		expect.Contains(t, f.Plan.Manifests(), "replicas: 3")
	})
}

func TestStepsThatReplaceInputCanBeUndone(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const text = "# mine\nworkers:\n  machineDeployments:\n    - {name: a, class: general}\n    - {name: b, class: general}\n"
		f := openNew(t, p, starter)
		f.post("name", "c", "values", text, "reason", "Why")
		for _, step := range []func(){
			func() { f.post("do", editor.StartOverAction) },
			func() { f.post("do", "remove values:workers.machineDeployments[0]") },
			func() { f.upload(three) },
			func() { f.post("values", capiManifest("other", "team: a")) },
		} {
			step()
			changed := f.Values.Text
			expect.Equal(t, "the step changed nothing", changed == text, false)
			f = f.reopened()
			expect.Equal(t, "it can be undone", f.Undoable != "", true)
			f.post("do", editor.UndoAction)
			f.expectValues(text)
			expect.Equal(t, "name, reason and labels", fmt.Sprint(f.Spec.Name, f.Reason, f.Spec.Labels), "cWhymap[]")
			f.post("do", editor.UndoAction)
			f.expectValues(changed)
			f.post("do", editor.UndoAction)
		}
		f.post(replicas, "3")
		expect.Equal(t, "what can be undone after typing", f.Undoable, "")
	})
}

func TestAButtonDoesNotActOnAnItemThatTheYAMLHasJustReplaced(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		const list = "workers:\n  machineDeployments:\n"
		f := openNew(t, p, starter)
		f.post("values", list+"    - {name: a}\n")
		f.post("values", list+"    - {name: b}\n    - {name: a}\n", "do", "remove values:workers.machineDeployments[0]")
		expect.Contains(t, f.Values.Text, "name: a", "name: b")
		expect.Equal(t, "the page says so", f.HasPassingProblems(), true)
	})
}

func TestNoSecretIsStoredWithADraft(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		f := openNew(t, p, starter)
		f.post("values", "extra: {a: 1}\n")
		f.post("values:extra", "password: hunter2\n\tbroken: [")
		f.post("values", "password: hunter2\n", "typing", "true")
		f.post("values", "password: hunter2\n", "do", editor.StartOverAction)
		f.post("values", "password: hunter2\nbroken: [\n")
		f.upload("token: hunter2\n")
		const variable = "variables:\n  env:\n    - {name: API_TOKEN, value: \"\"}\n"
		expect.Equal(t, "a variable's value is a secret", plan.MayBeSecret(f.Template, variable, "variables.env[0].value", "hunter2"), true)
		expect.Equal(t, "a switch is a secret", plan.MayBeSecret(f.Template, variable, "automountToken", "true"), false)
		expect.Equal(t, "the database holds the secret", strings.Contains(string(p.Backup()), "hunter2"), false)
	})
}

func TestTheFormOfARejectedRequestHasItsReason(t *testing.T) {
	run(t, func(t *testing.T, p *Portal) {
		r := p.Submit(p.Create("big", usecasetest.HubTarget))
		_, err := p.Requests.Reject(t.Context(), p.As(usecasetest.Admin), usecasetest.Org, r.ID, "", "Too big")
		expect.NoError(t, err)
		start, err := p.Requests.DraftOfRequest(t.Context(), p.As(usecasetest.Dev), usecasetest.Org, r.ID)
		expect.NoError(t, err)
		f := openForm(t, p, start)
		f.form.Start = openNew(t, p, starter).form.Start // The page posts to the template's form.
		f.post("name", "small")
		expect.Equal(t, "the reason", f.reopened().Behind.Outcome, "Too big")
		expect.Equal(t, "what it takes up", p.Submit(f.Draft).Resubmits, r.ID)
	})
}
