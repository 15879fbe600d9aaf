package plan

import (
	"fmt"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/values"
)

// composeOptions layers the Spec's options over those that were imported.
// Options that cannot be read leave b.options nil, and are kept as text.
func (b *builder) composeOptions(layers []layer) error {
	source := values.Source{Name: OptionsSource, Bytes: []byte(b.in.Spec.Options)}
	options, problems := values.Parse(source.Name, source.Text())
	if options == nil {
		b.report(forInput(cluster.InOptions, problems))
		b.Spec.Options = b.scrubOptions()
		return nil
	}
	for _, l := range slices.Backward(layers) {
		if l.imported == nil {
			continue
		}
		pasted, problems := values.Parse(l.document.Source(), l.imported.Spec.Options)
		b.report(forInput(cluster.InOptions, problems))
		if pasted == nil {
			continue
		}
		pasted = pasted.Relocated(func(cluster.Path) (string, int) { return l.place() })
		if err := options.AddMissingKeys(pasted); err != nil {
			return fmt.Errorf("importing options: %w", err)
		}
	}
	b.report(applySets(options, b.in.SetOptions, b.optionsSchema, values.Underlay{}, cluster.InOptions))
	options, err := b.withoutSecrets(options, cluster.InOptions)
	if err != nil {
		return err
	}
	b.options, b.Spec.Options = options, options.Text()
	return nil
}

func (b *builder) checkOptions() map[string]any {
	if b.options == nil {
		return map[string]any{}
	}
	options := values.Merge(nil, b.optionsSchema.Read(b.options))
	if len(b.in.Template.OptionsSchema) == 0 && len(options) > 0 {
		b.Problems.AddIn(cluster.InOptions, "must be empty: this template takes none")
	}
	b.report(forInput(cluster.InOptions, b.options.Lint(b.optionsSchema)))
	b.report(forInput(cluster.InOptions, b.optionsSchema.Validate(options)))
	b.report(forInput(cluster.InOptions, b.optionsSchema.UnknownKeys(options)))
	return options
}

func forInput(in cluster.InputPart, problems cluster.Problems) cluster.Problems {
	for i := range problems {
		problems[i].In = in
	}
	return problems
}
