package catalog

import (
	_ "embed"
	"encoding/json"
	"slices"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/schema"
	"slipway.dev/slipway/internal/values"
)

//go:embed template.schema.json
var descriptorSchema []byte

// descriptor reads template.yaml, and gathers what is wrong with it.
type descriptor struct {
	*values.Document
	problems cluster.Problems
	// refs are the paths that the template's values must have. Those of moves are left out, since they name older layouts.
	refs []pathRef
	// optionRefs are the paths that the driver's options must have.
	optionRefs []pathRef
	folder     files
}

func readDescriptor(document *values.Document, folder files) (cluster.Template, *descriptor, error) {
	shape, err := schema.Compile(descriptorSchema)
	if err != nil {
		return cluster.Template{}, nil, err
	}
	data := values.Merge(nil, document.Data(shape))
	if problems := shape.Validate(data); len(problems) > 0 {
		return cluster.Template{}, nil, errorWithLines(document, problems)
	}
	d := &descriptor{Document: document, folder: folder}
	t := cluster.Template{
		Driver: d.Scalar("driver"), Title: d.Scalar("title"), Description: d.Scalar("description"),
		Featured: d.paths("form.featured"), Hidden: d.paths("form.hidden"),
		Locked: d.paths("locked"), Secrets: d.paths("secrets"), Credentials: d.paths("credentials"),
		Moves: d.moves(), Starter: d.starter(), ExpectedTime: d.duration("expectedTime"),
	}
	t.Networks = d.networks()
	d.readGoldenPath(&t)
	if settings, ok := data["settings"]; ok {
		t.Settings, err = json.Marshal(settings)
		if err != nil {
			return cluster.Template{}, nil, err
		}
	}
	return t, d, errorWithLines(document, d.problems)
}

func (d *descriptor) path(at cluster.Path) cluster.Path {
	path, err := cluster.ParsePath(d.Scalar(at))
	if err != nil {
		d.problems.Add(at, "%v", err)
	}
	return path
}

// valuePath reads a path into the values, and records it to be checked once the schema is known.
func (d *descriptor) valuePath(at cluster.Path) cluster.Path {
	path := d.path(at)
	d.refs = append(d.refs, pathRef{at, path})
	return path
}

func (d *descriptor) duration(at cluster.Path) time.Duration {
	duration, err := time.ParseDuration(d.Scalar(at))
	valid := err == nil && duration > 0
	if d.Has(at) && !valid {
		d.problems.Add(at, "must be a duration such as 40m or 1h30m")
	}
	return duration
}

func (d *descriptor) paths(list cluster.Path) (paths []cluster.Path) {
	for i := 0; d.Has(list.Index(i)); i++ {
		paths = append(paths, d.valuePath(list.Index(i)))
	}
	return paths
}

func (d *descriptor) networks() map[string]cluster.Path {
	const at cluster.Path = "networks"
	if !d.Has(at) {
		return nil
	}
	networks := map[string]cluster.Path{}
	for _, name := range d.Keys(at) {
		networks[name] = d.valuePath(at.Key(name))
		if wildcards(networks[name]) > 0 {
			d.problems.Add(at.Key(name), "must name one field, with no wildcard (*)")
		}
	}
	return networks
}

func (d *descriptor) moves() (moves []cluster.ValueMove) {
	const list cluster.Path = "moves"
	for i := 0; d.Has(list.Index(i)); i++ {
		at := list.Index(i)
		move := cluster.ValueMove{From: d.path(at.Key("from")), To: d.path(at.Key("to"))}
		if move.To != "" && wildcards(move.To) != wildcards(move.From) {
			d.problems.Add(at.Key("to"), "must have as many wildcards (*) as from has")
		}
		moves = append(moves, move)
	}
	return moves
}

func wildcards(pattern cluster.Path) int {
	return len(slices.DeleteFunc(pattern.Segments(), func(segment cluster.PathSegment) bool { return segment.Key != cluster.AnySegment }))
}

// starter takes the opening values as a map, with its comments, or as text.
func (d *descriptor) starter() string {
	const at cluster.Path = "starter"
	if len(d.Keys(at)) > 0 {
		return d.Subtree(at).Text()
	}
	if _, problems := values.Parse("", d.Scalar(at)); len(problems) > 0 {
		d.problems.Add(at, "on its line %d: %s", problems[0].Line, problems[0])
	}
	return d.Scalar(at)
}
