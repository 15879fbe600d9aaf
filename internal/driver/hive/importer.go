package hive

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/values"
)

// importer reads one deployment or pool out of pasted manifests.
type importer struct {
	*driver.ValuesBuilder
	template cluster.Template
	mode     *mode
	main     *driver.Manifest
	all      []*driver.Manifest

	// parts are the manifests that belong to the cluster.
	parts []*driver.Manifest
	// refused are those that belong to it and cannot be imported, which has been reported.
	refused []*driver.Manifest
	// config is the content of the install config's Secret, or nil.
	config  *driver.Manifest
	spec    cluster.Spec
	options map[string]any
	group   string
}

// addedByHub begin the labels that ACM and Hive put on clusters.
var addedByHub = []string{
	ocmGroup + "/", hiveGroup + "/", "feature.open-cluster-management.io/", "clusterID", "openshiftVersion", claimLabel,
}

func (p *importer) read() driver.ImportedCluster {
	p.parts = []*driver.Manifest{p.main}
	p.options = map[string]any{}
	p.spec.Org = p.main.Org()
	p.spec.Credential = p.main.TakeText(cluster.Path("metadata.annotations").Key(driver.CredentialAnnotation))
	p.readInstallConfig()
	p.readName()
	p.readVersion()
	p.Copy("baseDomain", p.main, "spec.baseDomain")
	if c := cloudIn(p.main.Object); c != nil {
		p.readPlatform(c)
		p.readNodes(c)
		p.readInstallSettings()
		p.readKeys(c)
	}
	if p.mode == pool {
		p.readClaims()
	} else {
		p.readDeployment()
	}
	if len(p.options) > 0 {
		p.spec.Options = values.Marshal(p.options)
	}
	p.spec.Values = p.Text()
	locate := func(path cluster.Path) (string, int) {
		if source, line := p.Locate(path); source != "" {
			return source, line
		}
		return p.main.Document.Locate("kind")
	}
	return driver.ImportedCluster{Spec: p.spec, Locate: locate, Problems: append(p.Problems, p.differences()...)}
}

// part finds a manifest that belongs to the cluster, or nil.
func (p *importer) part(kind driver.GroupKind, name string) *driver.Manifest {
	for _, m := range p.all {
		if driver.KindOf(m.Object) == kind && m.GetName() == name && m.MayBeIn(p.main.GetNamespace()) {
			if !slices.Contains(p.parts, m) {
				p.parts = append(p.parts, m)
			}
			return m
		}
	}
	return nil
}

// firstText returns the first of the main object's text fields that is set, and its path.
func (p *importer) firstText(paths ...cluster.Path) (string, cluster.Path) {
	for _, path := range paths {
		if text := p.main.Document.Scalar(path); text != "" {
			return text, path
		}
	}
	return "", "spec"
}

func (p *importer) set(path cluster.Path, value any) {
	if err := p.Set(path, value); err != nil {
		p.Problems = append(p.Problems, p.main.Problem(cluster.Blocker, "spec", "cannot be imported: %v", err))
	}
}

// hasDefault reports whether the template would fill in a value that the import leaves unsaid.
func (p *importer) hasDefault(path cluster.Path) bool {
	defaults, _ := values.Parse("", p.template.Defaults)
	return defaults != nil && defaults.Has(path)
}

func (p *importer) readInstallConfig() {
	name, field := p.firstText("spec.provisioning.installConfigSecretRef.name", "spec.installConfigSecretTemplateRef.name")
	if m := p.part(secretKind, name); m != nil {
		plain := cluster.Path("stringData").Key(installConfigFile)
		encoded := cluster.Path("data").Key(installConfigFile)
		decoded, _ := base64.StdEncoding.DecodeString(m.TakeText(encoded)) // What is cut short does not parse, or lacks its platform.
		document, _ := values.Parse(m.Document.Source(), cmp.Or(m.TakeText(plain), string(decoded)))
		if document != nil && document.Has("platform") {
			document = document.Relocated(func(cluster.Path) (string, int) { return m.Document.Locate("kind") })
			p.config = &driver.Manifest{Object: &driver.Object{Object: document.Data(nil)}, Document: document}
			p.config.SetKind("InstallConfig")
			return
		}
	}
	missing := p.main.LostSetting(field,
		"comes with no install config that can be read: the cluster would be public, with the default nodes and networks")
	missing.Severity = cluster.Warning
	p.Problems = append(p.Problems, missing)
}

// readName splits the object's name into the entry's and the group's.
func (p *importer) readName() {
	name := p.main.GetName()
	labelled := cmp.Or(p.part(managedClusterKind, name), p.main)
	groups := []string{labelled.GetLabels()[clusterSetLabel]}
	if p.config != nil {
		groups = append(groups, strings.TrimPrefix(name, p.config.GetName()+"-"))
	}
	for _, group := range groups {
		if short, found := strings.CutSuffix(name, "-"+group); found && group != "" {
			p.spec.Name = short
			p.group = group
			if group != p.spec.Org {
				p.options["group"] = group
			}
			return
		}
	}
	p.spec.Name = name
	p.Problems = append(p.Problems, p.main.Problem(cluster.Warning, "metadata.name",
		"does not end in the name of a group: one is added, so this makes a new cluster"))
}

func (p *importer) readVersion() {
	imageSet, field := p.firstText("spec.provisioning.imageSetRef.name", "spec.imageSetRef.name")
	if release := versionOf(imageSet); release != "" {
		p.set(versionPath, release)
	} else if imageSet != "" {
		p.main.MarkUsed(field)
		p.Problems = append(p.Problems, p.main.LostSetting(field,
			"loses the image set %s: only one named %s can be used", imageSet, imageSetOf("VERSION")))
	}
}

// readPlatform lets the main object's fields win over the install config's.
func (p *importer) readPlatform(c *cloud) {
	at := cluster.Path("platform").Key(c.key)
	if p.config != nil {
		p.Copy(at, p.config, at)
	}
	for _, key := range []string{"region", "baseDomainResourceGroupName", "cloudName"} {
		p.Copy(at.Key(key), p.main, "spec."+at.Key(key))
	}
}

func (p *importer) readKeys(c *cloud) {
	secrets := []secret{c.account, pullSecret}
	if p.mode == deployment {
		secrets = append(secrets, sshKey)
	}
	for _, s := range secrets {
		field := cluster.Path("spec.data[0].remoteRef.key")
		if s.variable == "" {
			field = "spec.dataFrom[0].extract.key"
		}
		if m := p.part(externalSecretKind, p.main.GetName()+s.suffix); m != nil && m.Document.Scalar(field) != s.defaultKey {
			p.Copy(cluster.Path(s.keyPath), m, field)
		}
	}
}

func (p *importer) readDeployment() {
	if m := p.part(managedClusterKind, p.main.GetName()); m != nil {
		p.readLabels(m)
	}
	if state := p.main.TakeText("spec.powerState"); state != "" {
		p.options["powerState"] = state
	}
	if limit := driver.Field[int64](p.main.Object.Object, "spec", "installAttemptsLimit"); limit > 1 {
		p.options["installAttemptsLimit"] = limit
	}
}

func (p *importer) readClaims() {
	var claims []any
	for _, m := range driver.OfKind(p.all, claimKind) {
		if m.Document.Scalar("spec.clusterPoolName") != p.main.GetName() || !m.MayBeIn(p.main.GetNamespace()) {
			continue
		}
		if len(claims) == 0 {
			p.readLabels(m)
		}
		claim, inGroup := strings.CutSuffix(m.GetName(), "-"+p.group)
		if !inGroup {
			p.Problems = append(p.Problems, m.Problem(cluster.Warning, "metadata.name", "gains the group's name, so it claims a new cluster"))
		}
		claims = append(claims, claim)
	}
	if len(claims) > 0 {
		p.set(claimsPath, claims)
	}
	if p.main.Document.Scalar("spec.size") != fmt.Sprint(len(claims)) || p.hasDefault(sizePath) {
		p.Copy(sizePath, p.main, "spec.size")
	}
}

func (p *importer) readLabels(m *driver.Manifest) {
	p.spec.Labels = m.TakeLabels("metadata.labels", addedByHub...)
	if p.spec.Labels["name"] == m.GetName() {
		delete(p.spec.Labels, "name")
	}
	if maps.Equal(p.spec.Labels, map[string]string{groupLabel: p.group}) {
		p.spec.Labels = nil
	}
}
