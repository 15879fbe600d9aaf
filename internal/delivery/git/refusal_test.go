package git_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git"
)

func TestCreateRefusesAFolderThatIsTaken(t *testing.T) {
	r := newRepo(t)
	r.deliver(create(r.Target, "c1"), "c1")
	r.refuses(create(r.Target, "c1"), cluster.Conflict, "clusters/acme/c1 already exists")
}

func TestWhatAPersonChangedIsNeverOverwritten(t *testing.T) {
	const own = "clusters/acme/c1/configmap-c1.yaml"
	for name, test := range map[string]struct {
		edit       func(r *repo, sharedFile string)
		words      string
		deleteLeft []string // the files after a delete; nil if it is refused too
	}{
		"an edited file":        {func(r *repo, _ string) { r.write(own, configMap("c1", "mine").Manifest) }, own + " was changed", nil},
		"an edited shared file": {func(r *repo, file string) { r.write(file, r.show(file)+"# Mine.\n") }, "was changed", nil},
		"a second index":        {func(r *repo, _ string) { r.write("clusters/acme/Kustomization", "") }, "accepts only one", nil},
		"a removed file":        {func(r *repo, _ string) { r.git("rm", own) }, own + " was removed", []string{indexFile}},
		"an unlisted folder":    {func(r *repo, _ string) { r.write(indexFile, "resources: []\n") }, "no longer lists c1", []string{indexFile}},
		"an added file": {
			func(r *repo, _ string) { r.write("clusters/acme/c1/configmap-new.yaml", "# Mine.\n") },
			"not as Slipway writes it", []string{"clusters/acme/c1/configmap-new.yaml", indexFile},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t)
			job := create(r.Target, "c1", shared("set", "1"))
			r.deliver(job, "c1", "set")
			test.edit(r, job.Plan.Files[0].Path)
			r.push()
			r.refuses(update(r.Target, job, shared("set", "1"), configMap("c1", "2"), configMap("new", "1")), cluster.Conflict, test.words)
			if test.deleteLeft == nil {
				r.refuses(remove(r.Target, job), cluster.Conflict, test.words)
				return
			}
			r.deliver(remove(r.Target, job))
			if r.git("ls-files") != strings.Join(test.deleteLeft, "\n")+"\n" {
				t.Errorf("the delete left:\n%s", r.git("ls-files"))
			}
		})
	}
}

func TestALinkOrSubmoduleInTheWayIsRefused(t *testing.T) {
	for _, place := range []string{"clusters", "clusters/acme/_shared", indexFile} {
		r := newRepo(t)
		link := filepath.Join(r.clone, place)
		must(t, os.MkdirAll(filepath.Dir(link), 0o755))
		must(t, os.Symlink("elsewhere", link))
		r.push()
		job := create(r.Target, "c1", shared("set", "1"))
		r.refuses(job, cluster.Conflict, "symbolic link "+place+" is in the way")

		r.git("rm", place)
		r.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+","+place)
		r.push()
		r.refuses(job, cluster.Conflict, "submodule "+place+" is in the way")
	}
}

func TestNoWriteLeavesTheClustersFolder(t *testing.T) {
	r := newRepo(t)
	for _, file := range []string{
		"README.md", indexFile, "/clusters/acme/c1/a.yaml", "clusters/acme/c10/a.yaml", "clusters/acme/c1/../c1/a.yaml",
		"clusters/acme/c1/..", "clusters/acme/c1/.GIT", `clusters/acme/c1/..\a.yaml`, "clusters/acme/_shared/a.yaml",
	} {
		job := create(r.Target, "c1")
		job.Plan.Files[0].Path = file
		r.refuses(job, cluster.Invalid, "is not one of the cluster's files")
		r.refuses(remove(r.Target, job), cluster.Invalid, "is not one of the cluster's files")
	}
	for _, name := range []string{"../globex/c1", "_shared", ""} {
		r.refuses(create(r.Target, name), cluster.Invalid, "DNS label")
	}
	planned := create(newTarget(t, git.Options{URL: r.bare, Path: "old"}), "c1")
	r.refuses(planned, cluster.Conflict, "restore the target's path")
	r.refuses(update(r.Target, planned, configMap("c1", "2")), cluster.Conflict, "restore the target's path")
}

func TestBadOptionsAreNamedWithoutTheirSecrets(t *testing.T) {
	for _, test := range []struct {
		options git.Options
		words   string
	}{
		{git.Options{}, "URL is missing"},
		{git.Options{URL: "https://user:planted@git.example/r.git"}, "must not hold"},
		{git.Options{URL: "https://planted@git.example/r.git"}, "must not hold"},
		{git.Options{URL: "https://user:planted%zz@git.example/r.git"}, "malformed"},
		{git.Options{URL: "http://git.example/r.git", Password: "planted"}, "must be HTTPS"},
		{git.Options{URL: "file://srv/r.git"}, "three slashes"},
		{git.Options{URL: "https://git.example/r.git", SSHKey: fixed("planted")}, "needs an SSH URL"},
		{git.Options{URL: "https://git.example/r.git", CAFile: os.DevNull}, "no PEM certificate"},
		{git.Options{URL: "git@git.example:r.git", SSHKey: fixed("planted")}, "known-hosts file"},
		{git.Options{URL: "git@git.example:r.git", SSHKey: fixed("planted"), KnownHostsFile: os.DevNull}, "reading the SSH key"},
		{git.Options{URL: "r.git", Branch: "../HEAD"}, "branch name"},
		{git.Options{URL: "r.git", Layout: "giantswarm", Path: "clusters/{org}"}, "must end in management-clusters"},
		{git.Options{URL: "r.git", Path: "../up"}, "inside the repository"},
		{git.Options{URL: "r.git", Path: "clusters/{team}"}, "only placeholder"},
	} {
		_, err := git.New(test.options)
		wantError(t, err, "", test.words)
		if err != nil && strings.Contains(err.Error(), "planted") {
			t.Errorf("%v holds the secret", err)
		}
	}
}
