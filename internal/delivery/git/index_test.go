package git_test

import (
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
)

func TestOtherPeoplesKustomizationStaysAsTheyWroteIt(t *testing.T) {
	const commented = "# Ours.\nresources:\n- z.yaml   # first\n\n# Keep this.\nbuildMetadata: []\n"
	added := strings.Replace(commented, "# first\n", "# first\n- \"007\"\n", 1)
	for name, test := range map[string]struct{ file, before, after string }{
		"comments":       {"kustomization.yaml", commented, added},
		"CRLF and a BOM": {"kustomization.yml", "\ufeff" + strings.ReplaceAll(commented, "\n", "\r\n"), "\ufeff" + strings.ReplaceAll(added, "\n", "\r\n")},
		"flow style":     {"Kustomization", "resources: [z.yaml]\n", "resources: [z.yaml, \"007\"]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r, file := newRepo(t), "clusters/acme/"+test.file
			r.write(file, test.before)
			r.write("clusters/acme/z.yaml", configMap("z", "1").Manifest)
			r.push()
			job := create(r.Target, "007")
			r.deliver(job, "007", "z")
			if r.show(file) != test.after {
				t.Errorf("got %q, want %q", r.show(file), test.after)
			}
			r.deliver(remove(r.Target, job), "z")
			if r.show(file) != test.before {
				t.Errorf("got %q, want %q", r.show(file), test.before)
			}
		})
	}
}

func TestAKustomizationWithNoListGetsOne(t *testing.T) {
	for _, text := range []string{"", "# Soon.", "resources:\n", "kind: Kustomization\nresources: [] # none yet\n"} {
		r := newRepo(t)
		r.write(indexFile, text)
		r.push()
		job := create(r.Target, "c1")
		r.deliver(job, "c1")
		r.deliver(remove(r.Target, job))
	}
}

func TestAnEntryIsKnownHoweverItIsSpelled(t *testing.T) {
	r := newRepo(t)
	r.write(indexFile, "resources:\n  - ./c1/\n")
	r.push()
	job := create(r.Target, "c1")
	r.deliver(job, "c1")
	r.deliver(remove(r.Target, job))
}

func TestANewKustomizationKeepsWhatTheFolderAlreadyHeld(t *testing.T) {
	r := newRepo(t)
	r.write("clusters/acme/plain/a.yml", configMap("a", "1").Manifest)
	r.write("clusters/acme/built/kustomization.yaml", "resources: [b.yaml]\n")
	r.write("clusters/acme/built/b.yaml", configMap("b", "1").Manifest)
	r.write("clusters/acme/built/unlisted.yaml", configMap("unlisted", "1").Manifest)
	r.write("clusters/acme/values.yaml", "replicas: 1\n")
	r.push()
	r.deliver(create(r.Target, "c1"), "a", "b", "c1")
}

func TestABrokenKustomizationIsNamed(t *testing.T) {
	for text, cause := range map[string]string{"resources: [a\n": indexFile, "resources: a\n": "not a list", "resources: []\nresources: []\n": "duplicate key"} {
		r := newRepo(t)
		r.write(indexFile, text)
		r.push()
		r.refuses(create(r.Target, "c1"), cluster.Conflict, cause)
	}
}
