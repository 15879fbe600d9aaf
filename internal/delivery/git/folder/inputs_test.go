package folder_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/usecasetest"
)

// inputFiles returns the files of a sample's repo folder, as those of the org's folder.
func inputFiles(t *testing.T, sample string) map[string]string {
	t.Helper()
	repository := os.DirFS(need.Corpus(t, "..", "inputs", sample, "repo"))
	files := map[string]string{}
	expect.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = fs.ReadFile(repository, name)
			files[path.Join(home, name)] = string(content)
		}
		return err
	}))
	return files
}

func TestTheSampleWhoseKustomizationRewritesIsRefused(t *testing.T) {
	files := inputFiles(t, "kustomization-rewrites")
	input, err := os.ReadFile(need.Corpus(t, "..", "inputs", "kustomization-rewrites", "input.yaml"))
	expect.NoError(t, err)
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Commit(files)
		draft := p.Create("c1", usecasetest.GitTarget)
		draft.Spec.Values = string(input)
		_, err := p.TrySubmit(draft)
		expect.Refused(t, err, cluster.Conflict, "`namespace:` at clusters/acme/kustomization.yaml:3")
	}, "rosa")
}

func TestTheSampleWithNoKustomizationKeepsWhatIsParked(t *testing.T) {
	files := inputFiles(t, "generated-kustomization")
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Commit(files)
		p.Apply(p.Create("c1", usecasetest.GitTarget))
		expect.Contains(t, p.Files()[home+"/kustomization.yaml"], "resources:\n  - live.yaml\n  - c1\n")
	})
}

func TestTheSampleWithAParentsNamespaceIsAdopted(t *testing.T) {
	files := inputFiles(t, "adopt-parent-namespace")
	const template = "k0rdent-aws-standalone-cp"
	folder := need.Corpus(t, "templates", template)
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		templateFiles := map[string]string{}
		for _, name := range []string{"template.yaml", "values.yaml", "values.schema.json"} {
			content, err := os.ReadFile(filepath.Join(folder, name))
			expect.NoError(t, err)
			templateFiles[name] = string(content)
		}
		p.WriteTemplate(template, templateFiles)
		p.Commit(files)
		r := p.Submit(request.DraftOfAdoption(cluster.Spec{Org: usecasetest.Org, Target: usecasetest.GitTarget}, home+"/lab", ""))
		expect.State(t, p.Finish(p.Approve(r, usecasetest.Admin2)), cluster.Delivered)
		expect.Equal(t, "namespace", r.Plan.MainObject().Namespace, "org-acme")
	}, "k0rdent")
}
