package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/client"
	"slipway.dev/slipway/internal/cluster"
)

// RolloutFlags holds the flags of rollout start.
type RolloutFlags struct {
	apitypes.RolloutOrder
	// LabelEdits are key=value, or key- to remove one.
	LabelEdits, WaveSizes []string
	DryRun                bool
}

// StartRollout makes a rollout or, for a dry run, prints it.
func (s *Session) StartRollout(ctx context.Context, flags RolloutFlags, wait WaitFlags) error {
	order := flags.RolloutOrder
	if s.Org != "" {
		order.Orgs = strings.Split(s.Org, ",")
	}
	for _, size := range flags.WaveSizes {
		order.Waves = append(order.Waves, intstr.Parse(size))
	}
	order.Change.Labels = map[string]*string{}
	for _, edit := range flags.LabelEdits {
		key, value, err := parseLabelEdit(edit)
		if err != nil {
			return err
		}
		order.Change.Labels[key] = value
	}
	if flags.DryRun {
		preview, err := s.Client.PreviewRollout(ctx, order)
		if err == nil && !printEncoded(s.Out, s.Output, preview) {
			s.printRollout(s.Out, preview, true)
		}
		return err
	}
	r, err := s.Client.StartRollout(ctx, order)
	if err != nil {
		return err
	}
	return s.showRollout(ctx, r, wait, false)
}

// Rollouts prints the newest rollouts.
func (s *Session) Rollouts(ctx context.Context) error {
	list, err := s.Client.Rollouts(ctx, 50)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, list) {
		return nil
	}
	var rows [][]span
	for _, r := range list.Items {
		ended, all := progressOf(r)
		rows = append(rows, append([]span{plain(r.ID), {string(r.State), r.State.Tone()}},
			plainRow(fmt.Sprintf("%d/%d", ended, all), r.Requester, age(r.CreatedAt), r.Change.String())...))
	}
	s.table("rollouts", plainRow("ID", "STATE", "CLUSTERS", "REQUESTER", "AGE", "CHANGE"), rows)
	return nil
}

// Rollout prints one rollout with its differences.
func (s *Session) Rollout(ctx context.Context, id string, wait WaitFlags) error {
	r, err := s.Client.Rollout(ctx, id)
	if err != nil {
		return err
	}
	return s.showRollout(ctx, r, wait, !wait.On)
}

// DecideRollout does one of the RolloutVerbs. An approval without a digest shows the rollout and asks the user first.
func (s *Session) DecideRollout(ctx context.Context, id string, verb apitypes.Verb, d apitypes.RolloutDecision, wait WaitFlags) error {
	if verb == apitypes.Approve && d.Digest == "" {
		seen, err := s.Client.Rollout(ctx, id)
		if err != nil {
			return err
		}
		if err := s.confirm(ctx, "slipway rollout get "+id, func() { s.printRollout(s.Err, seen, true) }); err != nil {
			return err
		}
		d.Digest = seen.Digest
	}
	r, err := s.Client.DecideRollout(ctx, id, verb, d)
	if err != nil {
		return err
	}
	return s.showRollout(ctx, r, wait, false)
}

func (s *Session) showRollout(ctx context.Context, r apitypes.RolloutDetail, wait WaitFlags, withDiffs bool) (err error) {
	if wait.On {
		s.Err.Linef("Rollout %s: %s", r.ID, s.Client.RolloutPage(r.ID))
		r, err = s.awaitRollout(ctx, r, wait.Timeout)
	}
	if !printEncoded(s.Out, s.Output, r) {
		s.printRollout(s.Out, r, withDiffs)
	}
	return err
}

// awaitRollout shows progress until a rollout has ended or is paused. It fails unless every cluster that was not skipped has the change.
func (s *Session) awaitRollout(ctx context.Context, r apitypes.RolloutDetail, timeout time.Duration) (apitypes.RolloutDetail, error) {
	var timedOut <-chan time.Time
	if timeout > 0 {
		timedOut = time.After(timeout)
	}
	file, _ := s.Err.w.(*os.File)
	for shown := ""; ; {
		moving := r.State == cluster.RolloutPending || r.State == cluster.RolloutRunning
		if line := progressBar(r.Rollout); isTerminal(file) && moving {
			s.Err.write("\r\x1b[K" + line + "\r")
		} else if line != shown {
			s.Err.Linef("%s", line)
			shown = line
		}
		if !moving {
			return r, rolloutEnd(r.Rollout)
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-timedOut:
			return r, exit{TimedOut, fmt.Errorf("the rollout is still %s after %s, and goes on", r.State, timeout)}
		case <-time.After(time.Second):
		}
		next, err := s.Client.Rollout(ctx, r.ID)
		if err == nil {
			r = next
		} else if !errors.Is(err, client.ErrUnavailable) {
			return r, err
		}
	}
}

func rolloutEnd(r apitypes.Rollout) error {
	if r.State != cluster.RolloutCompleted {
		return exit{EndedBadly, fmt.Errorf("the rollout is %s: %s", r.State, r.Outcome)}
	}
	if missed := r.Counts[cluster.MemberFailed] + r.Counts[cluster.MemberSetAside]; missed > 0 {
		return exit{EndedBadly, fmt.Errorf("the rollout has completed, but %d of its clusters have failed or were set aside", missed)}
	}
	return nil
}

func progressOf(r apitypes.Rollout) (ended, all int) {
	for state, count := range r.Counts {
		if state != cluster.MemberLeftOut {
			all += count
		}
		if state != cluster.MemberLeftOut && state != cluster.MemberWaiting && !state.Active() {
			ended += count
		}
	}
	return ended, all
}

func progressBar(r apitypes.Rollout) string {
	const width = 30
	ended, all := progressOf(r)
	filled := width * ended / max(all, 1)
	line := fmt.Sprintf("[%s%s] %d/%d  %s", strings.Repeat("#", filled), strings.Repeat("-", width-filled), ended, all, r.State)
	if r.Wave > 0 {
		line += ", wave " + strconv.Itoa(r.Wave)
	}
	for _, state := range []cluster.MemberState{cluster.MemberChanging, cluster.MemberSoaking, cluster.MemberFailed, cluster.MemberSetAside} {
		if r.Counts[state] > 0 {
			line += fmt.Sprintf(", %d %s", r.Counts[state], state)
		}
	}
	return line
}

func (s *Session) printRollout(screen *Screen, r apitypes.RolloutDetail, withDiffs bool) {
	var about facts
	about.add("Rollout", plain(r.ID))
	about.add("State", span{string(r.State), r.State.Tone()})
	about.add("Outcome", plain(r.Outcome))
	about.add("Change", plain(r.Change.String()))
	for i, wave := range r.Waves {
		about.add("Wave "+strconv.Itoa(i+1), plain(strings.Join(wave, " ")))
	}
	for _, c := range r.Clusters {
		if c.Note != "" {
			about.add(strings.ToUpper(string(c.State[:1]))+string(c.State[1:]), span{c.Org + "/" + c.Name + ": " + c.Note, c.State.Tone()})
		}
	}
	if r.Cost.Text != r.OldCost.Text {
		about.add("Cost a month", plain(r.OldCost.Text+" -> "+r.Cost.Text))
	}
	for _, missing := range r.Missing {
		about.add("Needs", plain(missing.Text+" in "+missing.Org))
	}
	about.add("Digest", plain(r.Digest))
	screen.columns(about...)
	for _, group := range r.Groups {
		if !withDiffs {
			break
		}
		var changes facts
		changes.add("Clusters", plain(strings.Join(group.Clusters, " ")))
		changes.addChanges(group.Changes, "")
		screen.Linef("")
		screen.columns(changes...)
		screen.diff(cmp.Or(group.Diff, "The rollout's page has this difference.\n"))
	}
}
