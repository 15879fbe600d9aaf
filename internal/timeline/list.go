package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"slipway.dev/slipway/internal/cluster"
)

const (
	// A lane flaps if it changes state flapChanges times with no pause as long as flapPause, and no delivery to explain it.
	flapChanges = 4
	flapPause   = 10 * time.Minute

	pageSize = 40
)

// Row is one line of the history list: an entry, a run of similar entries, or a period in which the hub was not watched.
type Row struct {
	// Entry is the newest of the entries that the row stands for.
	cluster.Entry
	// Count is how many entries or repeats of a warning the row stands for. Since is the time of the first.
	Count int64
	Since time.Time
	// Flaps is how often a flapping lane changed its state.
	Flaps int
	// CameUp marks a row that sums up an object's start, from its appearance until it was ready, with no bad condition.
	CameUp bool
	Gap    *cluster.WatchGap
}

// EntryKinds selects which kinds of entries the history list has.
type EntryKinds string

// The values of Show.
const (
	// Changes leaves out conditions that only ever had routine states.
	Changes    EntryKinds = ""
	Problems   EntryKinds = "problems"
	Milestones EntryKinds = "milestones"
	// Everything lists every entry on a row of its own.
	Everything EntryKinds = "everything"
)

// Filter selects the rows of the history list.
type Filter struct {
	Show EntryKinds
	// Search holds words that must all occur in an entry. A search also covers routine conditions.
	Search string
	// Window, if set, limits the list to that period.
	Window *Window
	// Main is the cluster's main object, as Kind/name. Its start is never summed up in one row.
	Main string
}

// Page returns the newest rows of a history, and the entry id that the next older page ends before, or 0 if there is none.
func Page(history cluster.History, filter Filter) (rows []Row, before int64) {
	rows = list(history, filter)
	if len(rows) > pageSize {
		// A gap has no id, so the next page starts at the first entry that is left over.
		if at := slices.IndexFunc(rows[pageSize:], func(row Row) bool { return row.Gap == nil }); at >= 0 {
			return rows[:pageSize+at], rows[pageSize+at].ID + 1
		}
	}
	if history.More && (filter.Window == nil || filter.Window.holds(history.Entries[0].Time) || filter.Window.To.Before(history.From)) {
		before = history.Entries[0].ID
	}
	return rows, before
}

func list(history cluster.History, filter Filter) []Row {
	words := strings.Fields(strings.ToLower(filter.Search))
	entries := history.Entries
	var rows []Row
	if filter.Show != Everything && len(words) == 0 {
		rows, entries = summariseStarts(withoutRoutine(history), filter.Main)
	}
	for _, burst := range bursts(entries, filter.Show != Everything) {
		burst = slices.DeleteFunc(burst, func(entry cluster.Entry) bool {
			text := []string{entry.Object, entry.Type, entry.Status, entry.Reason, entry.Message, entry.Actor, string(entry.Kind)}
			return filter.Window != nil && !filter.Window.holds(entry.Time) || !matches(words, text...)
		})
		rows = append(rows, fold(burst)...)
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool {
		return row.CameUp && filter.Window != nil && !filter.Window.holds(row.Time) ||
			filter.Show == Problems && row.Tone != cluster.Bad && row.Flaps == 0 || filter.Show == Milestones && row.Object != ""
	})
	for _, gap := range history.Gaps {
		inWindow := filter.Window == nil || gap.From.Before(filter.Window.To) && cmp.Or(gap.To, filter.Window.To).After(filter.Window.From)
		onOlderPage := history.More && gap.From.Before(history.Entries[0].Time)
		if inWindow && !onOlderPage && matches(words, "gap", gap.Cause) {
			rows = append(rows, Row{Entry: cluster.Entry{Time: gap.From}, Gap: &gap})
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.ID, a.ID)) })
	return rows
}

func matches(words []string, fields ...string) bool {
	text := strings.ToLower(strings.Join(fields, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// withoutRoutine drops each condition's entries until its first one that is not routine.
func withoutRoutine(history cluster.History) (entries []cluster.Entry) {
	notable := map[laneKey]bool{}
	for _, entry := range history.Prior {
		notable[keyOf(entry)] = !isRoutine(entry)
	}
	for _, entry := range history.Entries {
		if key := keyOf(entry); notable[key] || !isRoutine(entry) {
			notable[key] = true
			entries = append(entries, entry)
		}
	}
	return entries
}

// summariseStarts replaces the entries of each object that started with no bad condition by one summary row.
func summariseStarts(entries []cluster.Entry, main string) (rows []Row, rest []cluster.Entry) {
	type start struct {
		entries []cluster.Entry
		busy    map[string]bool
	}
	starting, folded := map[string]*start{}, map[int64]bool{}
	for _, entry := range entries {
		s := starting[entry.Object]
		switch {
		case entry.Kind == cluster.ObjectEntry && entry.Reason == "Appeared" && entry.Object != main:
			starting[entry.Object] = &start{[]cluster.Entry{entry}, map[string]bool{}}
		case s == nil:
		case entry.Kind != cluster.ConditionEntry, entry.Tone == cluster.Bad:
			delete(starting, entry.Object)
		case entry.Tone == cluster.Busy:
			s.entries = append(s.entries, entry)
			s.busy[entry.Type] = true
		default:
			s.entries = append(s.entries, entry)
			wasBusy := s.busy[entry.Type]
			delete(s.busy, entry.Type)
			if wasBusy && len(s.busy) == 0 {
				entry.Tone, entry.Type, entry.Message = cluster.Good, "", ""
				rows = append(rows, Row{Entry: entry, Count: int64(len(s.entries)), Since: s.entries[0].Time, CameUp: true})
				for _, step := range s.entries {
					folded[step.ID] = true
				}
				delete(starting, entry.Object)
			}
		}
	}
	return rows, slices.DeleteFunc(entries, func(entry cluster.Entry) bool { return folded[entry.ID] })
}

// bursts groups the entries of one condition, phase or warning that come in quick succession.
func bursts(entries []cluster.Entry, grouped bool) (all [][]cluster.Entry) {
	open := map[laneKey]int{}
	for _, entry := range entries {
		if isDelivery(entry) {
			clear(open)
		}
		at, found := open[keyOf(entry)]
		if found && (entry.Kind == cluster.WarningEntry || entry.Time.Sub(all[at][len(all[at])-1].Time) < flapPause) {
			all[at] = append(all[at], entry)
			continue
		}
		if grouped && (stateOf(entry) != "" || entry.Kind == cluster.WarningEntry) {
			open[keyOf(entry)] = len(all)
		}
		all = append(all, []cluster.Entry{entry})
	}
	return all
}

// fold turns a burst of entries into one row for each state or, if the state flaps, into a single row.
func fold(burst []cluster.Entry) (rows []Row) {
	var total int64
	for i, entry := range burst {
		if i == 0 || stateOf(entry) != stateOf(burst[i-1]) || entry.Tone != burst[i-1].Tone {
			rows = append(rows, Row{Since: entry.Time})
		}
		row := &rows[len(rows)-1]
		row.Entry = entry
		row.Count += max(1, entry.Count)
		total += max(1, entry.Count)
	}
	if flaps := len(rows) - 1; flaps >= flapChanges {
		return []Row{{Entry: burst[len(burst)-1], Count: total, Since: burst[0].Time, Flaps: flaps}}
	}
	return rows
}
