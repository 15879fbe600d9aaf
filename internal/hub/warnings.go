package hub

import "context"

type warningsKey struct{}

// CollectWarnings returns a context whose calls, made one at a time, append the hub's warnings to a list.
func CollectWarnings(ctx context.Context, warnings *[]string) context.Context {
	return context.WithValue(ctx, warningsKey{}, warnings)
}

type warningHandler struct{}

func (warningHandler) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, text string) {
	if warnings, ok := ctx.Value(warningsKey{}).(*[]string); ok {
		*warnings = append(*warnings, text)
	}
}
