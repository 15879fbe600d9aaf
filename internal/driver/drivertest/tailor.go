package drivertest

import (
	"encoding/json"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/jsonedit"
)

// ResolveTwice checks that a stored template, tailored for one state of the hub, can be tailored for any other.
// It tries the case's template and those that are discovered, on the case's hub, on the catalogs and on none.
func ResolveTwice(t *testing.T, d driver.Driver, c Case, catalogs ...driver.Snapshot) {
	t.Helper()
	c = c.filled()
	envs := []driver.Env{c.Env}
	for _, hub := range append([]driver.Snapshot{{}, Snapshot()}, catalogs...) {
		env := c.Env
		env.Hub = hub
		envs = append(envs, env)
	}
	for i, before := range envs {
		templates := append(discovered(d, before), c.Template)
		for _, template := range templates {
			tailored := d.ResolveTemplate(template, before)
			for j, now := range envs {
				want := asJSON(t, d.ResolveTemplate(template, now))
				if asJSON(t, d.ResolveTemplate(tailored, now)) != want || asJSON(t, d.ResolveTemplate(stored(t, tailored), now)) != want {
					t.Errorf("%s keeps a trace of hub %d when it is tailored for hub %d", template.Name, i, j)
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

// olderSnapshot returns a tailored template as it was stored before Tailor kept what it replaces.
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
