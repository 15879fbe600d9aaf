package giantswarm_test

import (
	"io/fs"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/driver/drivertest"
	"slipway.dev/slipway/internal/e2e/need"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/values"
)

// templateFor returns the template of the chart that a corpus file was written for.
func templateFor(file string) string {
	switch {
	case strings.Contains(file, "0.49.0"):
		return aws049
	case strings.Contains(file, "azure"), strings.Contains(file, "capz"):
		return azure
	case strings.Contains(file, "vsphere"), strings.Contains(file, "capv"):
		return vsphere
	}
	return aws
}

func corpusFiles(t *testing.T) (files []string) {
	err := fs.WalkDir(os.DirFS(need.Corpus(t, "values", "giantswarm")), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, file)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	return files
}

func isChartValues(file string) bool {
	return strings.HasPrefix(file, "cluster-") && !strings.Contains(file, "manifest")
}

var (
	organizationLine = regexp.MustCompile(`organization: "?([\w-]+)`)
	passwordLine     = regexp.MustCompile(`(?m)^ *password: .*\n`)
)

func orgIn(content []byte) string {
	if match := organizationLine.FindSubmatch(content); match != nil {
		return string(match[1])
	}
	return "acme"
}

func TestChartValuesComeBackByteForByte(t *testing.T) {
	for _, file := range slices.DeleteFunc(corpusFiles(t), func(file string) bool { return !isChartValues(file) }) {
		t.Run(file, func(t *testing.T) {
			content := corpusFile(t, "values", "giantswarm", file)
			name, want := "", passwordLine.ReplaceAllString(string(content), "")
			if file == "cluster-aws-0.49.0.ci-values.yaml" {
				name, want = "c1", strings.Replace(want, "\"test\"\n", "\"test\"\n  name: c1\n", 1)
			}
			result := offline(drivertest.FromCorpus(t, d, templateFor(file)), orgIn(content), name, "", content)
			if text, _ := rendered(t, result); text != want || result.Spec.Values != want {
				t.Errorf("got:\n%s\nwant:\n%s", text, want)
			}
			if templateFor(file) == aws049 {
				rendered(t, offline(drivertest.FromCorpus(t, d, aws), "acme", "c1", "global: {managementCluster: hub, release: {version: 34.5.0}}", content))
			}
		})
	}
}

var (
	inventedNames = []string{"global.controlPlane.instanceType", "global.nodePools.worker1.instanceType", "global.providerSpecific.region"}
	// mended replaces the invented names, and removes the key that today's vSphere chart lacks.
	mended = strings.NewReplacer("control-plane-instance-type", "r6i.xlarge", "big-one", "m5.large", "the-region", "eu-west-1",
		"        image:\n          repository: gsoci.azurecr.io/giantswarm\n", "")
	// manifestFaults are the fields that each pair of manifests gets wrong for today's chart, given a hub's values.
	manifestFaults = map[string][]string{
		"cluster-vsphere.example-manifest.yaml":    nil,
		"kubectl-gs.template-cluster-capz.yaml":    nil,
		"kubectl-gs.template-cluster-capa.yaml":    inventedNames,
		"kubectl-gs.template-cluster-capa_9.yaml":  inventedNames,
		"kubectl-gs.template-cluster-capa_10.yaml": inventedNames,
		"kubectl-gs.template-cluster-capv_1.yaml":  {"global.controlPlane.image"},
		"kubectl-gs.template-cluster-capv_2.yaml":  {"global.controlPlane.image"},
	}
)

func TestManifestsComeBackWithTheSameMeaning(t *testing.T) {
	for file, faults := range manifestFaults {
		t.Run(file, func(t *testing.T) {
			content, template := corpusFile(t, "values", "giantswarm", file), drivertest.FromCorpus(t, d, templateFor(file))
			var got []string
			for _, problem := range offline(template, orgIn(content), "", hubValues, content).Problems.Where(cluster.Problem.Blocks) {
				key := problem.Path.Segments()[len(problem.Path.Segments())-1].Key
				got = append(got, problem.Field())
				if !strings.Contains(strings.Split(string(content), "\n")[problem.Line-1], key) {
					t.Errorf("%s is not on line %d", problem, problem.Line)
				}
			}
			if !slices.Equal(got, faults) {
				t.Errorf("refused %v, want %v", got, faults)
			}

			pasted := mended.Replace(string(content))
			result := offline(template, orgIn(content), "", hubValues, []byte(pasted))
			text, app := rendered(t, result)
			originals := rig.Objects(t, pasted)
			if want := driver.Field[string](originals[0].Object, "data", "values"); text != want {
				t.Errorf("got the values:\n%s\nwant:\n%s", text, want)
			}
			if app.GetName() != originals[1].GetName() || app.GetNamespace() != originals[1].GetNamespace() {
				t.Errorf("the App became %s/%s", app.GetNamespace(), app.GetName())
			}
			// Each field is the same, or a notice quotes what it was.
			spec, want := driver.OmitEmpty(app.Object)["spec"], driver.OmitEmpty(originals[1].Object)["spec"]
			for _, side := range []any{want, spec} {
				for field := range values.Walk(side) {
					was, _ := values.Get(want, field)
					if now, _ := values.Get(spec, field); !reflect.DeepEqual(now, was) && field != "userConfig.configMap.name" {
						drivertest.ExpectProblem(t, result.Problems, cluster.Notice, was.(string))
					}
				}
			}
		})
	}
}

func TestEveryOtherFileSaysWhatItIs(t *testing.T) {
	for _, file := range corpusFiles(t) {
		if _, isManifest := manifestFaults[file]; isManifest || isChartValues(file) {
			continue
		}
		want := "manifest of kind Kustomization"
		switch base := path.Base(file); {
		case strings.HasPrefix(base, "release."):
			want = "manifest of kind Release"
		case base == "ORG_NAME.yaml":
			want = "manifest of kind Organization"
		case base == "cluster.yaml":
			want = "keeps its values in the ConfigMap ${cluster_name}-config, which is not in the input"
		case base == "patch_user_config.yaml":
			want = "only a patch for another App"
		case base == "cluster_config.yaml", base == "cluster_user_config.yaml":
			want = "still holds the placeholder ${cluster_name}"
		}
		t.Run(file, func(t *testing.T) {
			result := offline(drivertest.FromCorpus(t, d, templateFor(file)), "acme", "c1", hubValues, corpusFile(t, "values", "giantswarm", file))
			drivertest.ExpectProblem(t, result.Problems, cluster.Blocker, want)
		})
	}
}
