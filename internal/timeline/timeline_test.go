package timeline_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/timeline"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func at(second int) time.Time { return start.Add(time.Duration(second) * time.Second) }

// story builds a history in order.
type story struct{ cluster.History }

func newStory() *story { return &story{cluster.History{From: start}} }

func (s *story) add(second int, entry cluster.Entry) *story {
	entry.ID, entry.Time = int64(len(s.Entries)+1), at(second)
	s.Entries = append(s.Entries, entry)
	return s
}

func (s *story) condition(second int, object, name, status string, tone cluster.Tone) *story {
	return s.add(second, cluster.Entry{Kind: cluster.ConditionEntry, Object: object, Type: name, Status: status, Tone: tone})
}

func (s *story) ready(second int, is bool) *story {
	if is {
		return s.condition(second, "Cluster/c", "Ready", "True", cluster.Good)
	}
	return s.condition(second, "Cluster/c", "Ready", "False", cluster.Bad)
}

func (s *story) phase(second int, phase cluster.Phase) *story {
	return s.add(second, cluster.Entry{Kind: cluster.PhaseEntry, Type: "Phase", Reason: string(phase), Tone: phase.Tone()})
}

func (s *story) deliver(second int) *story {
	return s.add(second, cluster.Entry{Kind: cluster.RequestEntry, Type: string(cluster.Deliver)})
}

func (s *story) draw(now int, objects ...cluster.ObjectStatus) timeline.Chart {
	return timeline.NewChart(s.History, objects, timeline.Window{From: start, To: at(now), Live: true}, at(now))
}

func (s *story) list(filter timeline.Filter) string {
	rows, _ := timeline.Page(s.History, filter)
	var lines []string
	for _, row := range rows {
		if row.Gap != nil {
			lines = append(lines, "gap")
		} else {
			lines = append(lines, fmt.Sprintf("%s%s%s x%d/%d", row.Type, row.Status, row.Reason, row.Count, row.Flaps))
		}
	}
	return strings.Join(lines, ", ")
}

func spans(all []timeline.Span) string {
	var words []string
	for _, span := range all {
		words = append(words, fmt.Sprintf("%s %.0f-%.0f", span.Tone, span.From.Sub(start).Seconds(), span.To.Sub(start).Seconds()))
	}
	return strings.Join(words, ", ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestAnObjectIsAsBadAsItsWorstLaneAndEndsWhenItGoes(t *testing.T) {
	s := newStory().ready(0, true).condition(10, "Cluster/c", "ScalingUp", "True", cluster.Busy).ready(20, false).ready(25, false).ready(30, true).
		condition(40, "Cluster/c", "ScalingUp", "False", cluster.Neutral).add(50, cluster.Entry{Kind: cluster.ObjectEntry, Object: "Cluster/c", Reason: "Gone"})
	g := s.draw(100).Groups[0]
	equal(t, "Ready", spans(g.Lanes[0].Spans), "good 0-20, bad 20-30, good 30-50")
	equal(t, "summary", spans(g.Summary), "good 0-10, busy 10-20, bad 20-30, busy 30-40, good 40-50")
}

func TestLanesStartInTheStateThatTheyHadBeforeTheHistory(t *testing.T) {
	s := newStory().ready(-50, false).ready(60, true)
	s.Prior, s.Entries, s.More = s.Entries[:1], s.Entries[1:], true
	g := s.draw(100, cluster.ObjectStatus{Ref: cluster.Ref{Kind: "Cluster", Name: "c"}, Conditions: []cluster.Condition{
		{Type: "Ready", Status: "True", Tone: cluster.Good}, {Type: "Paused", Status: "False", Tone: cluster.Neutral, Since: at(-90)},
	}}).Groups[0]
	equal(t, "a lane that changed", spans(g.Lanes[0].Spans), "bad -50-60, good 60-100")
	equal(t, "a lane that did not", spans(g.Lanes[1].Spans), "neutral -90-100")
	equal(t, "it rests", g.Lanes[1].Routine, true)
}

func TestAChartStaysSmallAndKeepsTheTrouble(t *testing.T) {
	s := newStory()
	for i := range 1000 {
		s.ready(i, i%2 == 1)
	}
	var objects []cluster.ObjectStatus
	for i := range 100 {
		tone := map[bool]cluster.Tone{true: cluster.Bad, false: cluster.Good}[i == 99]
		objects = append(objects, cluster.ObjectStatus{Ref: cluster.Ref{Kind: "Machine", Name: fmt.Sprint(i)}, Conditions: []cluster.Condition{{Type: "Ready", Tone: tone}}})
	}
	equal(t, "a flapping lane", spans(s.draw(2000).Groups[0].Lanes[0].Spans), "bad 0-999, good 999-2000")
	p := newStory().draw(2000, objects...)
	equal(t, "objects left out", p.Omitted, 84)
	equal(t, "the last that is drawn", p.Groups[len(p.Groups)-1].Object, "Machine/99")
}

func TestTheListFoldsWhatRepeatsAndLeavesOutWhatIsRoutine(t *testing.T) {
	s := newStory().condition(0, "Cluster/c", "Paused", "False", cluster.Neutral)
	for i := range 7 {
		s.ready(i, i%2 == 0)
	}
	warning := cluster.Entry{Kind: cluster.WarningEntry, Object: "Cluster/c", Reason: "Quota", Count: 3, Tone: cluster.Bad}
	s.add(10, warning).add(3000, warning).ready(4000, false).ready(4001, false).phase(4002, cluster.Degraded)
	s.Gaps = []cluster.WatchGap{{From: at(3500), To: at(3600)}}

	equal(t, "changes", s.list(timeline.Filter{}), "PhaseDegraded x1/0, ReadyFalse x2/0, gap, Quota x6/0, ReadyTrue x7/6")
	equal(t, "a search", s.list(timeline.Filter{Search: "cluster/C paused"}), "PausedFalse x1/0")
	equal(t, "milestones", s.list(timeline.Filter{Show: timeline.Milestones}), "PhaseDegraded x1/0, gap")
	equal(t, "a window", s.list(timeline.Filter{Window: &timeline.Window{From: at(2000), To: at(3100)}}), "Quota x3/0")
	equal(t, "rows of everything", strings.Count(s.list(timeline.Filter{Show: timeline.Everything}), ",")+1, len(s.Entries)+1)
}

func TestChangesThatWereAskedForAreNotFlapping(t *testing.T) {
	s := newStory()
	for i := range 4 {
		s.deliver(i*10).phase(i*10, cluster.Updating).phase(i*10+5, cluster.Ready)
	}
	equal(t, "rows", strings.Count(s.list(timeline.Filter{}), "x1/0"), 12)
}

func TestPagesOfTheListMeetExactly(t *testing.T) {
	s := newStory()
	for i := range 50 {
		s.ready(i, true)
	}
	rows, before := timeline.Page(s.History, timeline.Filter{Show: timeline.Everything})
	equal(t, "the next page ends before", before, rows[len(rows)-1].ID)
}

func TestRangesChooseTheirWindow(t *testing.T) {
	s := newStory().phase(0, cluster.Requested).deliver(1000).phase(1000, cluster.Provisioning).phase(1400, cluster.Ready).
		deliver(3000).phase(3000, cluster.Updating).phase(3400, cluster.Ready)
	for key, want := range map[string]string{"": "900-5000 true", "nonsense": "900-5000 true", "change": "2988-3480 false", "15m": "4100-5000 true", "7d": "0-5000 true"} {
		w := timeline.RangeOf(key).Window(s.History, at(5000))
		equal(t, key, fmt.Sprintf("%.0f-%.0f %v", w.From.Sub(start).Seconds(), w.To.Sub(start).Seconds(), w.Live), want)
	}
}

func TestASmoothStartIsOneRowAndATroubledOneIsNot(t *testing.T) {
	start := func(middle cluster.Tone) string {
		return newStory().add(0, cluster.Entry{Kind: cluster.ObjectEntry, Object: "Machine/m", Reason: "Appeared"}).
			condition(1, "Machine/m", "Ready", "False", cluster.Busy).condition(1, "Machine/m", "Node", "False", middle).
			condition(8, "Machine/m", "Node", "True", cluster.Good).condition(8, "Machine/m", "Ready", "True", cluster.Good).list(timeline.Filter{})
	}
	equal(t, "smooth", start(cluster.Busy), "True x5/0")
	equal(t, "troubled", start(cluster.Bad), "ReadyTrue x1/0, NodeTrue x1/0, NodeFalse x1/0, ReadyFalse x1/0, Appeared x1/0")
}

func TestAGapIsNeverHealth(t *testing.T) {
	s := newStory().ready(0, true).ready(30, false).ready(50, true)
	s.Gaps = []cluster.WatchGap{{From: at(20), To: at(40)}, {From: at(80)}}
	equal(t, "Ready", spans(s.draw(100).Groups[0].Lanes[0].Spans), "good 0-20, neutral 20-40, bad 40-50, good 50-80, neutral 80-100")
}
