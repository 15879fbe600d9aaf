// Package condition compiles and runs the CEL conditions of approval rules.
// It stands apart from policy so that the config can check them as it loads.
package condition

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Conditions name time zones, and the image has no files of them.

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"

	"slipway.dev/slipway/internal/cluster"
)

// Facts is what a condition can see of a request.
type Facts struct {
	Kind cluster.Operation
	Spec cluster.Spec
	// Values are merged over the template's defaults.
	Values, OldValues map[string]any
	OldChoices        map[string]string
	// Labels and OldLabels are the cluster's after and before the request.
	Labels, OldLabels map[string]string
	Clusters, Nodes   int
	Lifetime          cluster.Duration
	Destructive       bool
	// Extension is set on an update that changes nothing but the lifetime.
	Extension bool
	// Cost and OldCost are the most that the cluster costs a month, or infinity if that is not known.
	Cost, OldCost float64
	// ClusterRole is what a request for access asks for.
	ClusterRole string
	Requester   cluster.User
	Now         time.Time
}

const (
	// forever stands for no lifetime, so that `lifetime <= duration("8h")` does not let such a cluster through.
	forever = time.Duration(math.MaxInt64)
	// maxCost bounds the work that a user's values can make a condition do.
	maxCost = 1_000_000
)

var labelsType = cel.MapType(cel.StringType, cel.StringType)

var variables = []struct {
	name  string
	kind  *cel.Type
	value func(Facts) any
}{
	{"kind", cel.StringType, func(f Facts) any { return string(f.Kind) }},
	{"name", cel.StringType, func(f Facts) any { return f.Spec.Name }},
	{"template", cel.StringType, func(f Facts) any { return f.Spec.Template }},
	{"target", cel.StringType, func(f Facts) any { return f.Spec.Target }},
	{"labels", labelsType, func(f Facts) any { return f.Labels }},
	{"oldLabels", labelsType, func(f Facts) any { return f.OldLabels }},
	{"values", cel.MapType(cel.StringType, cel.DynType), func(f Facts) any { return f.Values }},
	{"clusters", cel.IntType, func(f Facts) any { return f.Clusters }},
	{"nodes", cel.IntType, func(f Facts) any { return f.Nodes }},
	{"lifetime", cel.DurationType, func(f Facts) any { return cmp.Or(time.Duration(f.Lifetime), forever) }},
	{"destructive", cel.BoolType, func(f Facts) any { return f.Destructive }},
	{"extension", cel.BoolType, func(f Facts) any { return f.Extension }},
	{"oldValues", cel.MapType(cel.StringType, cel.DynType), func(f Facts) any { return f.OldValues }},
	{"choices", labelsType, func(f Facts) any { return f.Spec.Choices }},
	{"oldChoices", labelsType, func(f Facts) any { return f.OldChoices }},
	{"cost", cel.DoubleType, func(f Facts) any { return f.Cost }},
	{"oldCost", cel.DoubleType, func(f Facts) any { return f.OldCost }},
	{"clusterRole", cel.StringType, func(f Facts) any { return f.ClusterRole }},
	{"now", cel.TimestampType, func(f Facts) any { return f.Now.UTC() }},
	{"requester.subject", cel.StringType, requesterSubject},
	{"requester.email", cel.StringType, verifiedEmail},
	{"requester.groups", cel.ListType(cel.StringType), func(f Facts) any { return f.Requester.Groups }},
}

func requesterSubject(f Facts) any {
	_, subject := f.Requester.Identity()
	return subject
}

// verifiedEmail is empty for an address that the user could have typed in themselves.
func verifiedEmail(f Facts) any {
	if !f.Requester.EmailVerified {
		return ""
	}
	return strings.ToLower(f.Requester.Email)
}

var environment = sync.OnceValues(func() (*cel.Env, error) {
	options := []cel.EnvOption{
		cel.OptionalTypes(), cel.ExtendedValidations(), cel.CrossTypeNumericComparisons(true), ext.Strings(),
		cel.Constant("forever", cel.DurationType, types.Duration{Duration: forever}),
	}
	for _, variable := range variables {
		options = append(options, cel.Variable(variable.name, variable.kind))
	}
	return cel.NewEnv(options...)
})

// programs holds a cel.Program by its text. Only operators write conditions, so there are few.
var programs sync.Map

func compile(text string) (cel.Program, error) {
	if program, ok := programs.Load(text); ok {
		return program.(cel.Program), nil
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("at %d:%d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if !tree.OutputType().IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("gives a %s, and must give true or false", tree.OutputType())
	}
	program, err := env.Program(tree, cel.CostLimit(maxCost))
	if err == nil {
		programs.Store(text, program)
	}
	return program, err
}

// Check says what is wrong with a condition, as far as that shows without a request.
func Check(text string) error {
	_, err := compile(text)
	return err
}

// Evaluate runs a condition.
func Evaluate(text string, facts Facts) (bool, error) {
	program, err := compile(text)
	if err != nil {
		return false, err
	}
	bound := map[string]any{}
	for _, variable := range variables {
		bound[variable.name] = variable.value(facts)
	}
	result, _, err := program.Eval(bound)
	if err != nil {
		return false, err
	}
	holds, isBool := result.Value().(bool)
	if !isBool {
		return false, errors.New("it gave neither true nor false")
	}
	return holds, nil
}
