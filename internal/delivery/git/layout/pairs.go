package layout

import (
	"maps"
	"slices"
	"strings"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery/git/kustomize"
	"slipway.dev/slipway/internal/diff"
	"slipway.dev/slipway/internal/values"
)

// pairing ties an object that the driver rendered to the one that an adopted cluster's files build, which may have another name.
type pairing struct {
	object   cluster.Object
	rendered kustomize.Object
	built    cluster.Ref
}

type pairs []pairing

func parseAll(objects []cluster.Object) (ps pairs, err error) {
	for _, object := range objects {
		rendered, err := kustomize.Parse(object.Manifest)
		if err != nil {
			return nil, err
		}
		ps = append(ps, pairing{object: object, rendered: rendered})
	}
	return ps, nil
}

func (ps pairs) main() pairing {
	return ps[slices.IndexFunc(ps, func(p pairing) bool { return p.object.Main })]
}

func (ps pairs) find(rendered cluster.Ref) (pairing, bool) {
	if i := slices.IndexFunc(ps, func(p pairing) bool { return p.object.Ref == rendered }); i >= 0 {
		return ps[i], true
	}
	return pairing{}, false
}

// pair finds each rendered object in a tree. A shared one of the driver's may be elsewhere, and then has no built object.
func pair(objects []cluster.Object, tree *kustomize.Tree) (ps pairs, problems cluster.Problems) {
	ps, err := parseAll(objects)
	if err != nil {
		return nil, problemOf(err)
	}
	for i, p := range ps {
		ps[i].built = ps.counterpart(p.object, tree)
		if ps[i].built != (cluster.Ref{}) || p.object.Shared && !p.object.AddOn {
			continue
		}
		sameName := func(o kustomize.Object) bool { return o.Kind == p.object.Kind && o.Name == p.object.Name }
		if at := slices.IndexFunc(tree.Objects, sameName); at >= 0 {
			problems.Add("",
				"%s is in the namespace %q, and the org keeps such a cluster in %q", p.object.Ref, tree.Objects[at].Namespace, p.object.Namespace)
		} else {
			problems.Add("", "%s is not in %s, and Slipway would create it", p.object.Ref, tree.Root)
		}
	}
	return ps, problems
}

// counterpart finds the built object for a rendered one: by its name, else by the name under which the main object
// refers to it, else as the only unpaired object of its kind.
func (ps pairs) counterpart(object cluster.Object, tree *kustomize.Tree) cluster.Ref {
	if object.Main || object.Shared || object.Namespace == "" || tree.Object(object.Ref).Data != nil {
		return tree.Object(object.Ref).Ref
	}
	var free []cluster.Ref
	for _, o := range tree.Objects {
		taken := slices.ContainsFunc(ps, func(p pairing) bool { return p.object.Ref == o.Ref || p.built == o.Ref })
		if !taken && o.Group == object.Group && o.Kind == object.Kind && o.Namespace == object.Namespace {
			free = append(free, o.Ref)
		}
	}
	main := ps.main()
	for at, value := range values.Walk(main.rendered.Data) {
		called := tree.Object(main.object.Ref).Text(at)
		if i := slices.IndexFunc(free, func(ref cluster.Ref) bool { return ref.Name == called }); i >= 0 && value == object.Name {
			return free[i]
		}
	}
	if len(free) == 1 {
		return free[0]
	}
	return cluster.Ref{}
}

// clashes lists where the files say something else than the Spec that was read from them.
func (ps pairs) clashes(tree *kustomize.Tree) (problems cluster.Problems) {
	aliases := map[string]string{}
	for _, p := range ps {
		if p.built.Name != p.object.Name {
			aliases[p.object.Name] = p.built.Name
		}
	}
	for _, p := range ps {
		built := tree.Object(p.built)
		for _, at := range kustomize.ConflictingFields(withAnnotationsOf(built, p.rendered, cluster.RevisionAnnotation), built, aliases) {
			problems.Add("", "%s would change at %s", p.built, at)
		}
	}
	return problems
}

// change edits the tree from one rendering to the next, whose pairs it returns.
func (ps pairs) change(objects []cluster.Object, tree *kustomize.Tree) (next pairs, problems cluster.Problems) {
	next, err := parseAll(objects)
	if err != nil {
		return nil, problemOf(err)
	}
	under := ps.baseConfigMap(tree)
	for i, p := range next {
		was, existed := ps.find(p.object.Ref)
		built := tree.Object(was.built)
		next[i].built = was.built
		switch {
		case !existed:
			next[i].built = p.object.Ref
			err = tree.Add(p.rendered, ps.main().built)
		case built.Data != nil:
			problems = append(problems, checkBaseValues(under, p.rendered)...)
			err = tree.Change(was.built, withAnnotationsOf(built, was.rendered), withAnnotationsOf(built, p.rendered))
		case was.object.Manifest != p.object.Manifest:
			problems.Add("", "%s would change, and it is not in %s", p.object.Ref, tree.Root)
		}
		if err != nil {
			return nil, append(problems, problemOf(err)...)
		}
	}
	for _, was := range ps {
		if _, stays := next.find(was.object.Ref); !stays && was.built != (cluster.Ref{}) {
			if err := tree.Remove(was.built); err != nil {
				return nil, append(problems, problemOf(err)...)
			}
		}
	}
	return next, problems
}

// withAnnotationsOf drops those of Slipway's annotations that a built object does not have, and any that are named.
func withAnnotationsOf(built, rendered kustomize.Object, never ...string) kustomize.Object {
	const at cluster.Path = "metadata.annotations"
	rendered.Data = values.Merge(rendered.Data)
	metadata, _ := rendered.Data["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		return strings.HasPrefix(key, cluster.MarkPrefix) && built.Text(at.Key(key)) == "" || slices.Contains(never, key)
	})
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return rendered
}

// baseConfigMap returns the ConfigMap that a Giant Swarm App merges its own values over, or the zero value.
func (ps pairs) baseConfigMap(tree *kustomize.Tree) kustomize.Object {
	app := tree.Object(ps.main().built)
	ref := cluster.Ref{Kind: "ConfigMap", Namespace: app.Namespace, Name: app.Text("spec.config.configMap.name")}
	if slices.ContainsFunc(ps, func(p pairing) bool { return p.built == ref }) {
		return kustomize.Object{}
	}
	return tree.Object(ref)
}

// checkBaseValues refuses to remove a value that the App would still get from its base ConfigMap.
func checkBaseValues(under, rendered kustomize.Object) (problems cluster.Problems) {
	own := rendered.Values()
	if own == nil {
		return nil
	}
	for _, d := range diff.Compare(under.Values(), own) {
		inList := d.Path != d.IndexPath // A list replaces the base's as a whole.
		if d.Kind == diff.Removed && d.Before != nil && !inList {
			problems.Add(d.Path, "comes from %s, which Slipway does not edit. It can be given another value, but not removed", under.Ref)
		}
	}
	return problems
}

// objects returns what the tree builds of the cluster. All of it is the cluster's own, since it goes with its files.
func (ps pairs) objects(tree *kustomize.Tree) (objects []cluster.Object) {
	if len(ps) == 0 {
		return nil
	}
	if under := ps.baseConfigMap(tree); under.Data != nil {
		objects = append(objects, cluster.Object{Ref: under.Ref, Manifest: under.Manifest(), Teardown: 1})
	}
	for _, p := range ps {
		if built := tree.Object(p.built); built.Data != nil {
			p.object.Ref = built.Ref
			p.object.Manifest = built.Manifest()
			p.object.Shared = false
			objects = append(objects, p.object)
		}
	}
	return objects
}
