package drivertest

import (
	"encoding/json"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// ResolveTwice checks that resolving a template for one state of the hub and then for another equals resolving it for the second
// alone.
// It tries the case's template and the discovered ones, on the case's hub, on the catalogs and with no hub.
func ResolveTwice(t *testing.T, d driver.Driver, c Case, catalogs ...driver.HubSnapshot) {
	t.Helper()
	c = c.filled()
	envs := []driver.Env{c.Env}
	for _, hub := range append([]driver.HubSnapshot{{}, Snapshot()}, catalogs...) {
		env := c.Env
		env.Hub = hub
		envs = append(envs, env)
	}
	for i, before := range envs {
		templates := append(discovered(d, before), c.Template)
		for _, template := range templates {
			resolved := d.ResolveTemplate(template, before)
			for j, now := range envs {
				want := asJSON(t, d.ResolveTemplate(template, now))
				if asJSON(t, d.ResolveTemplate(resolved, now)) != want || asJSON(t, d.ResolveTemplate(stored(t, resolved), now)) != want {
					t.Errorf("%s keeps a trace of hub %d when it is resolved for hub %d", template.Name, i, j)
				}
			}
		}
		older := olderSnapshot(t, d.ResolveTemplate(c.Template, before))
		for j, now := range catalogs {
			env := c.Env
			env.Hub = now
			if !driver.SameTemplate(d.ResolveTemplate(older, env), d.ResolveTemplate(c.Template, env)) {
				t.Errorf("an older snapshot from hub %d reads as changed on catalog %d", i, j)
			}
		}
	}
}

func discovered(d driver.Driver, env driver.Env) []cluster.Template {
	templates := d.Discover(env)
	for i := range templates {
		templates[i].Name = templates[i].Upstream.Name
		templates[i].Hub = "hub"
	}
	return templates
}

// olderSnapshot returns a resolved template as older versions of Slipway stored it: without the originals that ResolveTemplate
// replaced.
func olderSnapshot(t *testing.T, template cluster.Template) cluster.Template {
	t.Helper()
	template.Settings = jsonedit.Set(template.Settings, map[string]any{"untailored": nil})
	return stored(t, template)
}

func stored(t *testing.T, template cluster.Template) (read cluster.Template) {
	t.Helper()
	if err := json.Unmarshal([]byte(asJSON(t, template)), &read); err != nil {
		t.Fatal(err)
	}
	return read
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
