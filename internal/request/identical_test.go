package request_test

import (
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/expect"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/usecasetest"
)

func TestOnlyAnOpenRequestForTheSameIsIdentical(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		order := p.Create("web", usecasetest.HubTarget, "controlPlane.replicas=3")
		open := p.Submit(order)
		found, err := p.Requests.Identical(t.Context(), p.As(usecasetest.Admin), order)
		expect.NoError(t, err)
		expect.Equal(t, "request", found.ID, open.ID)
		longer, elsewhere := order, order
		longer.Spec.Lifetime, elsewhere.Spec.Target = "3d", usecasetest.GitTarget
		for _, other := range []request.Draft{longer, elsewhere, p.Create("web", usecasetest.HubTarget)} {
			expect.Refused(t, expect.Err(p.Requests.Identical(t.Context(), p.As(usecasetest.Dev), other)), cluster.NotFound)
		}
		p.Finish(p.Approve(open))
		expect.Refused(t, expect.Err(p.Requests.Identical(t.Context(), p.As(usecasetest.Dev), order)), cluster.NotFound)
	})
}

func TestEmailIsForApproversWhoHaveBeenConfirmedLately(t *testing.T) {
	usecasetest.Run(t, func(t *testing.T, p *usecasetest.Portal) {
		p.Submit(p.Create("web", usecasetest.HubTarget))
		for _, name := range []string{usecasetest.Admin, usecasetest.Viewer, usecasetest.GlobexAdmin} {
			user := p.As(name).User
			user.Email, user.EmailVerified = name+"@example.com", true
			expect.NoError(t, p.Store.Write(t.Context(), func(tx *store.Tx) error { return tx.SaveUser(t.Context(), user) }))
		}
		news, err := p.Requests.Notifications(t.Context(), p.As(usecasetest.Admin), "", 1)
		expect.NoError(t, err)
		audience, err := p.Requests.Audience(t.Context(), news.Items[0])
		expect.NoError(t, err)
		expect.Equal(t, "audience", []any{len(audience), audience[0].Name}, []any{1, usecasetest.Admin})
		p.Restart(15 * 24 * time.Hour)
		audience, err = p.Requests.Audience(t.Context(), news.Items[0])
		expect.NoError(t, err)
		expect.Equal(t, "audience later", len(audience), 0)
	})
}
