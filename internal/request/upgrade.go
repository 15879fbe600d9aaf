package request

import (
	"context"
	"errors"
	"slices"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/identity"
	"slipway.dev/slipway/internal/plan"
)

// MaxUpgrades is how many clusters can be upgraded in one go.
const MaxUpgrades = 50

// BulkUpgradeItem is one cluster's part in an upgrade of several.
type BulkUpgradeItem struct {
	Org, Name string
	// Offered is all that the cluster can move to, and To what it would.
	Offered []string
	To      string
	Preview Preview
	// Refusal says why there is no Preview, or why that cannot be submitted.
	Refusal string
}

// PreviewUpgrade plans the upgrade of a cluster to a version or, with none, to the newest that it is offered.
func (s *Service) PreviewUpgrade(ctx context.Context, caller identity.Caller, org, name, to string) (BulkUpgradeItem, error) {
	upgrade := BulkUpgradeItem{Org: org, Name: name, To: to}
	err := s.planUpgrade(ctx, caller, &upgrade)
	if refusal, ok := errors.AsType[*cluster.Error](err); ok {
		upgrade.Refusal, err = refusal.Message, nil
	}
	return upgrade, err
}

func (s *Service) planUpgrade(ctx context.Context, caller identity.Caller, u *BulkUpgradeItem) error {
	if _, err := s.DraftOfCluster(ctx, caller, u.Org, u.Name, cluster.Update); err != nil {
		return err
	}
	draft, err := s.draftOfUpgrade(ctx, caller, u)
	if err != nil {
		return err
	}
	u.Preview, err = s.preview(ctx, caller, draft, readNow())
	if err == nil && u.Preview.Problems.HasBlocker() {
		return cluster.Refuse(cluster.Conflict, "The upgrade has problems.")
	}
	return err
}

func (s *Service) draftOfUpgrade(ctx context.Context, caller identity.Caller, u *BulkUpgradeItem) (Draft, error) {
	actions, err := s.ClusterActions(ctx, caller, u.Org, u.Name)
	if err != nil {
		return Draft{}, err
	}
	action, err := actions.Action(driver.Upgrade)
	if err != nil {
		return Draft{}, err
	}
	if action.Unavailable != "" {
		return Draft{}, cluster.Refuse(cluster.Conflict, "%s", action.Unavailable)
	}
	for _, option := range action.Options() {
		if option.Unavailable == "" {
			u.Offered = append(u.Offered, option.Value)
		}
	}
	switch {
	case len(u.Offered) == 0:
		return Draft{}, cluster.Refuse(cluster.Conflict, "None of its upgrades can be taken now.")
	case u.To == "":
		u.To = u.Offered[0]
	case !slices.Contains(u.Offered, u.To):
		return Draft{}, cluster.Refuse(cluster.Conflict, "It cannot go to %s next.", u.To)
	}
	return actions.draft(ActionInput{Cluster: u.Name, Action: driver.Upgrade, Answers: plan.Answers{plan.ChoiceName: u.To}})
}
