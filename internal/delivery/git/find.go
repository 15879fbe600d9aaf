package git

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
)

var _ delivery.Finder = (*Target)(nil)

// reshaping matches the fields with which a kustomization can change more than labels in what it lists.
var reshaping = regexp.MustCompile(`(?m)^(patches\w*|namePrefix|nameSuffix|replacements|transformers|components):`)

// Find reads a cluster from the branch's tip.
func (t *Target) Find(ctx context.Context, search delivery.AdoptionQuery) (delivery.FoundCluster, error) {
	return readTip(ctx, t, time.Now(), func() (delivery.FoundCluster, error) {
		d, err := newDraft(t.head)
		if err != nil {
			return delivery.FoundCluster{}, err
		}
		return t.layout.find(d, search)
	})
}

// adopt delivers an adoption, which only checks that the files are as they were reviewed.
func (t *Target) adopt(at head, job delivery.Job) delivery.Result {
	if _, err := t.change(at, job); err != nil {
		return delivery.Result{Err: err}
	}
	return delivery.Result{Receipt: delivery.Receipt{Summary: fmt.Sprintf("Adopted as it is on %s at %.7s, with no commit", t.branch, t.head.tip)}}
}

// find takes a folder with a kustomization, or a file of manifests.
func (l plain) find(d *draft, search delivery.AdoptionQuery) (delivery.FoundCluster, error) {
	within, err := l.place.relative(search)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	root := path.Join(l.place.of(search.Org), within)
	if slices.Contains(kustomizationNames, path.Base(root)) {
		search.Path = path.Dir(root)
		return l.find(d, search)
	}
	return findBuilt(d, search, l.place, cluster.Origin{Entry: root, Root: root}, nil)
}

// findBuilt builds an origin, and sorts what that reads into the cluster's own files and bases.
func findBuilt(d *draft, search delivery.AdoptionQuery, home place, origin cluster.Origin, variables kustomize.Variables, own ...cluster.File) (delivery.FoundCluster, error) {
	built, err := kustomize.Build(func(file string) (string, bool, error) {
		if file == "." {
			return "", false, nil
		}
		if slices.ContainsFunc(search.Others, func(org string) bool { return home.keeps(org, file) }) {
			return "", false, cluster.Refuse(cluster.Conflict, "The cluster is built from %s, which is in another org's part of the repository.", file)
		}
		if entry, err := d.entry(file); err != nil || entry != nil && entry.Mode == filemode.Dir {
			return "", false, err
		}
		return d.read(file)
	}, origin.Root, variables)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	plan := cluster.Plan{Index: indexOf(origin), Files: own, Origin: &origin}
	for _, file := range built.Files {
		if owns(origin, file.Path) {
			plan.Files = append(plan.Files, file)
		} else {
			origin.Bases = append(origin.Bases, file)
		}
	}
	index, err := readIndex(d, plan.Index)
	if err != nil {
		return delivery.FoundCluster{}, err
	}
	if field := reshaping.FindStringSubmatch(index.text); field != nil {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict, "%s uses %s, which may change the cluster, and Slipway does not follow it there.", index.path, field[1])
	}
	if listed, err := index.lists(origin.Entry); err != nil {
		return delivery.FoundCluster{}, err
	} else if !listed {
		return delivery.FoundCluster{}, cluster.Refuse(cluster.Conflict, "%s does not list %s. Give the path that it lists for the cluster.", index.path, path.Base(origin.Entry))
	}
	manifests := make([]string, len(built.Objects))
	for i, object := range built.Objects {
		manifests[i] = object.Manifest()
	}
	return delivery.FoundCluster{Text: strings.Join(manifests, "---\n"), Plan: plan}, nil
}

func indexOf(origin cluster.Origin) string {
	return path.Join(path.Dir(origin.Entry), kustomizationNames[0])
}

// owns reports whether a file is an adopted cluster's own: its entry, or in the folder of that name.
func owns(origin cluster.Origin, file string) bool {
	folder := origin.Entry
	if origin.Root != origin.Entry {
		folder = strings.TrimSuffix(folder, ".yaml")
	}
	return file == origin.Entry || isUnder(file, folder)
}
