package client

import (
	"context"
	"net/url"

	"slipway.dev/slipway/internal/apitypes"
)

func rolloutPath(id string) string { return "/rollouts/" + url.PathEscape(id) }

// PreviewRollout returns the rollout that StartRollout would make.
func (c *Client) PreviewRollout(ctx context.Context, order apitypes.RolloutOrder) (apitypes.RolloutDetail, error) {
	return post[apitypes.RolloutDetail](ctx, c, "/rollouts/preview", order)
}

// StartRollout makes a rollout.
func (c *Client) StartRollout(ctx context.Context, order apitypes.RolloutOrder) (apitypes.RolloutDetail, error) {
	return post[apitypes.RolloutDetail](ctx, c, "/rollouts", order)
}

// Rollouts returns the newest rollouts.
func (c *Client) Rollouts(ctx context.Context, limit int) (apitypes.List[apitypes.Rollout], error) {
	return list[apitypes.Rollout](ctx, c, "/rollouts", url.Values{}, limit)
}

// Rollout returns one rollout.
func (c *Client) Rollout(ctx context.Context, id string) (apitypes.RolloutDetail, error) {
	return get[apitypes.RolloutDetail](ctx, c, rolloutPath(id))
}

// DecideRollout does one of the RolloutVerbs.
func (c *Client) DecideRollout(
	ctx context.Context, id string, verb apitypes.Verb, d apitypes.RolloutDecision,
) (apitypes.RolloutDetail, error) {
	return post[apitypes.RolloutDetail](ctx, c, rolloutPath(id)+"/"+string(verb), d)
}

// RolloutPage returns the address of a rollout's page.
func (c *Client) RolloutPage(id string) string { return c.URL + rolloutPath(id) }
