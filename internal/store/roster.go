package store

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"slipway.dev/slipway/internal/cluster"
)

// roster is what the fleet is searched, filtered and counted by. No SQL index serves a search for
// parts of words with counts beside it, and a pass over this takes microseconds where one over the table takes many milliseconds.
// Each read first asks the database what has changed, so it is never stale, whichever replica wrote.
type roster struct {
	mu sync.RWMutex
	// seen is the highest change number among the listings.
	seen int64
	// listings are in the order of name and id.
	listings []listing
	// terms has each org, phase, template, target and version once. Listings refer to them by index.
	terms   []string
	indexOf map[string]term
}

type term int32

type listing struct {
	org, phase, template, target, version term
	// hidden is set for a cluster whose first request was rejected or withdrawn.
	hidden bool
	// text is what a search looks at, in lower case.
	text     string
	name, id string
}

func byNameAndID(a, b listing) int {
	return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.id, b.id))
}

type rosterRow struct {
	id, org, name, template, target, version, createdBy string
	phase                                               cluster.Phase
	existed                                             bool
	change                                              int64
}

func rosterFields(r *rosterRow) []any {
	return []any{&r.id, &r.org, &r.name, &r.template, &r.target, &r.version, &r.createdBy, &r.phase, &r.existed, &r.change}
}

func (r *roster) refresh(ctx context.Context, q Queries) error {
	r.mu.RLock()
	seen := r.seen
	r.mu.RUnlock()
	rows, err := all(ctx, q, rosterFields, `SELECT id, org, name, template, target, version, created_by, phase, `+existed+`, change_number
		FROM clusters c WHERE change_number > $1`, seen)
	if err != nil || len(rows) == 0 {
		return err
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	seen = r.seen
	var added []listing
	moved := map[string]bool{}
	for _, row := range rows {
		if row.change <= seen {
			continue // Another reader was quicker, and may have read a later state.
		}
		r.seen = max(r.seen, row.change)
		l := r.list(row)
		if at, found := slices.BinarySearchFunc(r.listings, l, byNameAndID); found {
			r.listings[at] = l
		} else {
			added, moved[l.id] = append(added, l), true
		}
	}
	if len(added) > 0 {
		// An adoption can give a cluster another name.
		r.listings = append(slices.DeleteFunc(r.listings, func(l listing) bool { return moved[l.id] }), added...)
		slices.SortFunc(r.listings, byNameAndID)
	}
	return nil
}

func (r *roster) list(row rosterRow) listing {
	return listing{
		org: r.intern(row.org), phase: r.intern(string(row.phase)), template: r.intern(row.template), target: r.intern(row.target), version: r.intern(row.version),
		hidden: !row.existed, text: strings.ToLower(row.name + " " + row.template + " " + row.version + " " + row.createdBy), name: row.name, id: row.id,
	}
}

func (r *roster) intern(text string) term {
	index, known := r.indexOf[text]
	if !known {
		if r.indexOf == nil {
			r.indexOf = map[string]term{}
		}
		index = term(len(r.terms))
		r.terms, r.indexOf[text] = append(r.terms, text), index
	}
	return index
}

// mark returns, for each term, whether it is chosen.
func (r *roster) mark(chosen func(string) bool) []bool {
	marks := make([]bool, len(r.terms))
	for i, text := range r.terms {
		marks[i] = chosen(text)
	}
	return marks
}

// named returns the marked terms in order, without the empty one.
func (r *roster) named(marks []bool) (names []string) {
	for i, marked := range marks {
		if marked && r.terms[i] != "" {
			names = append(names, r.terms[i])
		}
	}
	slices.Sort(names)
	return names
}
