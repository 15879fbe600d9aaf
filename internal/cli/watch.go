package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
)

// WaitFlags holds the --wait and --timeout flags.
type WaitFlags struct {
	On bool
	// Timeout is 0 for no limit.
	Timeout time.Duration
}

// WatchFlags holds the flags of slipway watch.
type WatchFlags struct {
	Timeout time.Duration
	// After resumes past an entry. With 0, the watch starts at the cluster's last request.
	After int64
	// Forever keeps watching after the request has had its effect. All also prints good conditions and repeated warnings.
	Forever, All bool
}

// Watch prints a cluster's progress until its last request has had its effect.
func (s *Session) Watch(ctx context.Context, name string, options WatchFlags) error {
	c, err := s.cluster(ctx, name)
	if err != nil {
		return err
	}
	w := &watcher{Session: s, WatchFlags: options, name: name, requestID: c.LastRequest, screen: s.Out, asJSON: s.Output == JSON}
	return w.run(ctx)
}

// printAndWait prints a request that was just submitted or decided on and, with --wait, prints its progress until it ends.
func (s *Session) printAndWait(ctx context.Context, r apitypes.Request, wait WaitFlags) error {
	if !wait.On || s.Output == "" {
		s.printRequest(r)
	}
	if !wait.On {
		return nil
	}
	w := &watcher{Session: s, WatchFlags: WatchFlags{Timeout: wait.Timeout}, name: r.Cluster, requestID: r.ID, request: r, screen: s.Err}
	err := w.run(ctx)
	printEncoded(s.Out, s.Output, w.request)
	return err
}

type watcher struct {
	*Session
	WatchFlags
	name, requestID string
	screen          *Screen
	asJSON          bool

	// request is the copy last read. outdated means that a newer entry may have changed it or the cluster's phase.
	request  apitypes.Request
	outdated bool
	// begun is set from the first entry that is shown.
	begun bool
	// warned maps each warning to its last printed message, so that repeats can be skipped.
	warned map[string]string
	// failure is why the request or the cluster failed, or nil.
	failure error
}

var errTimedOut = errors.New("timed out")

func (w *watcher) run(ctx context.Context) error {
	if w.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, w.Timeout, errTimedOut)
		defer cancel()
	}
	w.outdated = true
	w.begun = w.After > 0 || w.requestID == ""
	w.warned = map[string]string{}
	follower := &client.Follower{Org: w.Org, Cluster: w.name, After: w.After, Entry: w.show, Done: w.finished, Lost: w.lost}
	err := w.Client.Follow(ctx, follower)
	if err == nil || ctx.Err() == nil {
		return cmp.Or(err, w.failure)
	}
	resume := fmt.Sprintf("slipway watch %s --org %s", w.name, w.Org)
	if w.begun {
		resume += fmt.Sprintf(" --after %d", follower.After)
	}
	w.Err.Linef("Stopped watching, which changes nothing. To resume: %s", resume)
	if errors.Is(err, errTimedOut) {
		return exit{TimedOut, fmt.Errorf("timed out after %s", w.Timeout)}
	}
	return ctx.Err()
}

func (w *watcher) lost(err error) {
	if err != nil {
		w.Err.Linef("The connection is lost (%v). Trying again until it is back.", err)
	} else {
		w.Err.Linef("Connected again.")
	}
}

func (w *watcher) show(e apitypes.Entry) {
	w.outdated = w.outdated || e.Kind == cluster.RequestEntry || e.Kind == cluster.PhaseEntry
	w.begun = w.begun || e.RequestID == w.requestID
	if !w.begun {
		return
	}
	if w.asJSON {
		line, _ := json.Marshal(e) // It has only plain fields.
		w.screen.PrintData(string(line))
		return
	}
	// A cluster's objects have hundreds of conditions, so only the bad ones are shown by default.
	if e.Kind == cluster.ConditionEntry && e.Tone != cluster.Bad && !w.All {
		return
	}
	subject, message := describe(e)
	// A controller repeats its warning with every try.
	if e.Kind == cluster.WarningEntry && !w.All {
		if w.warned[subject] == message {
			return
		}
		w.warned[subject] = message
	}
	text := w.screen.colourize(plain(subject).safe(), e.Tone)
	message = strings.TrimSpace(message + " " + e.Link)
	if message != "" {
		text += ": " + plain(message).safe()
	}
	w.screen.write(e.Time.Local().Format(time.TimeOnly) + "  " + text + "\n")
}

func describe(e apitypes.Entry) (subject, message string) {
	words := func(words ...string) string { return strings.Join(strings.Fields(strings.Join(words, " ")), " ") }
	switch e.Kind {
	case cluster.RequestEntry:
		subject = "Request " + e.Type
		if e.Actor != "" {
			subject += " by " + e.Actor
		}
		if !strings.EqualFold(e.Type, e.Status) {
			subject += " (" + e.Status + ")"
		}
		return subject, e.Message
	case cluster.ConditionEntry:
		return words(e.Object, e.Type+"="+e.Status, e.Reason), e.Message
	case cluster.StuckEntry:
		return "Stuck", e.Message
	default:
		return words(e.Object, e.Type, e.Reason), e.Message
	}
}

// finished reports whether the watch is over. It reads the request before the cluster: a delivery changes both
// in one transaction, so a delivered request is never paired with the phase from before the delivery.
func (w *watcher) finished(ctx context.Context) (bool, error) {
	if w.Forever || !w.outdated {
		return false, w.screen.err
	}
	if w.requestID != "" {
		r, err := w.Client.Request(ctx, w.Org, w.requestID)
		if err != nil {
			return false, err
		}
		if r.HeldUp && r.Outcome != w.request.Outcome {
			w.Err.Linef("%s", r.Outcome)
		}
		w.request = r.Request
		if r.ChangesRequested || !r.State.Open() && r.State != cluster.Delivered {
			w.failure = endedBadly("request "+r.ID, stateOf(r.Request).text, r.Outcome)
			return true, nil
		}
		if r.State.Open() {
			// A delivery error adds no timeline entry, so the request is read again at each heartbeat.
			w.outdated = r.State != cluster.Pending
			return false, nil
		}
	}
	c, err := w.Client.Cluster(ctx, w.Org, w.name)
	deleting := w.request.Kind == cluster.Delete
	switch {
	case deleting && client.Status(err) == http.StatusNotFound:
	case err != nil:
		return false, err
	// It is Deleted, or another cluster has taken its name since.
	case deleting && c.Phase != cluster.Deleting:
	case c.Phase == cluster.Failed, c.Phase == cluster.Deleted:
		w.failure = endedBadly("cluster "+c.Name, string(c.Phase), c.Summary)
	case c.Phase == cluster.Ready, c.Phase == cluster.Hibernating, c.Hub == "":
	default:
		w.outdated = false
		return false, nil
	}
	return true, nil
}

func endedBadly(what, state, cause string) error {
	return exit{EndedBadly, errors.New(oneLine.Replace(strings.TrimSuffix(what+" is now "+state+": "+cause, ": ")))}
}
