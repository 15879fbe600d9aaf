package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/identity"
)

const maxKey = 255

func keyParameter() *huma.Param {
	return &huma.Param{
		Name: apitypes.KeyHeader, In: "header", Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(maxKey)},
		Description: "For 24 hours, the same call with the same key has no second effect.",
	}
}

// keyedCall is a POST that has an idempotency key, with its URL and body as they were sent.
type keyedCall struct {
	key  string
	sent []byte
}

type keyedCallKey struct{}

// captureKeyedCall saves the raw URL and body of a POST that has an idempotency key, to tell a repeat from another call with that key.
func (h *handlers) captureKeyedCall(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get(apitypes.KeyHeader)
		if key == "" || r.Method != http.MethodPost {
			next.ServeHTTP(w, r)
			return
		}
		if len(key) > maxKey {
			apitypes.NewProblem(http.StatusBadRequest, "An Idempotency-Key has at most 255 characters.").Write(w)
			return
		}
		body, err := io.ReadAll(r.Body)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			ProblemFor(r.Context(), h.log, err).Write(w)
			return
		} else if err != nil {
			apitypes.NewProblem(http.StatusBadRequest, "The body could not be read.").Write(w)
			return
		}
		call := keyedCall{key: key, sent: append([]byte(r.URL.RequestURI()+"\n"), body...)}
		r = r.WithContext(context.WithValue(r.Context(), keyedCallKey{}, call))
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}

// runOnce runs an operation. If an earlier call used the same idempotency key, it returns that call's result instead.
func runOnce[Out any](
	ctx context.Context, h *handlers, caller identity.Caller, act func(context.Context) (*Out, error),
) (out *Out, err error) {
	call, keyed := ctx.Value(keyedCallKey{}).(keyedCall)
	// A credential is never stored, so a repeat runs again and gets its own audit row.
	switch any(out).(type) {
	case *kubeconfigFile, *reply[cluster.Credential]:
		keyed = false
	}
	if !keyed {
		return act(ctx)
	}
	earlier, err := h.Identity.RunIdempotent(ctx, caller, call.key, call.sent, func(ctx context.Context) (err error) {
		out, err = act(ctx)
		return err
	})
	if earlier == nil {
		return out, err
	}
	out = new(Out)
	return out, h.replayResult(ctx, caller, *earlier, out)
}

// replayResult fills out for a repeated call. Replies are not stored, so it loads what the call made again, as the caller.
func (h *handlers) replayResult(ctx context.Context, caller identity.Caller, earlier identity.IdempotencyRecord, out any) error {
	switch out := out.(type) {
	case *struct{}:
		return nil
	case *submitted:
		r, err := h.Requests.Request(ctx, caller, earlier.Org, earlier.ResultID)
		*out = *submittedOf(r.Request)
		return err
	case *reply[apitypes.Request]:
		r, err := h.Requests.Request(ctx, caller, earlier.Org, earlier.ResultID)
		out.Body = requestOf(r.Request)
		return err
	case *reply[apitypes.ClusterDetail]:
		c, err := h.getCluster(ctx, caller, &ClusterPath{earlier.Org, earlier.Subject})
		if err == nil {
			*out = *c
		}
		return err
	case *reply[apitypes.RolloutDetail]:
		r, err := h.Rollouts.Rollout(ctx, caller, earlier.ResultID)
		*out = *rolloutDetailOf(r)
		return err
	case *reply[apitypes.AccessRequest]:
		overview, err := h.Access.Overview(ctx, caller, earlier.Org, earlier.Subject)
		if err != nil {
			return err
		}
		for _, r := range overview.Requests {
			if r.ID == earlier.ResultID {
				out.Body = accessRequestOf(r)
				return nil
			}
		}
	}
	return cluster.Refuse(cluster.Conflict, "A call with this Idempotency-Key has succeeded, and its reply cannot be given again.")
}
