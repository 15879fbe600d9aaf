package portal

import (
	"context"
	"slices"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/plan"
	"slipway.dev/slipway/internal/values"
)

const (
	// glanceAge is how old a fetch may be for a page, which is loaded again on every event.
	glanceAge  = 15 * time.Second
	glanceTime = time.Second
)

// HandEdits is what people have changed in a cluster's files since Slipway wrote them.
type HandEdits struct {
	// Unchecked says why there is no verdict. Unreadable is set if that is a fault.
	Unchecked  string
	Unreadable bool
	Files      []HandEdit
	// CanAccept is set if the caller may ask for them to be accepted now.
	CanAccept bool

	cluster cluster.Cluster
	current cluster.Request
	found   []cluster.File
}

// HandEdit is a file, or an entry of one, that is gone or differs.
type HandEdit struct {
	Path string `json:"path"`
	Gone bool   `json:"gone,omitempty"`
	Diff string `json:"diff,omitempty" doc:"From what Slipway wrote to what Git has. Lines that may hold a secret are hidden."`
}

// HandEdits fetches a cluster's files, and compares them with its revision.
func (p *Portal) HandEdits(ctx context.Context, caller Caller, org, name string) (HandEdits, error) {
	return p.handEdits(ctx, caller, org, name, time.Now(), checkTime)
}

// RecentHandEdits is HandEdits for a page. It may be a few seconds behind, and does not wait for a slow host.
func (p *Portal) RecentHandEdits(ctx context.Context, caller Caller, org, name string) (HandEdits, error) {
	return p.handEdits(ctx, caller, org, name, time.Now().Add(-glanceAge), glanceTime)
}

// HandEditsInTheWay returns the RecentHandEdits that keep a request from being delivered.
func (p *Portal) HandEditsInTheWay(ctx context.Context, caller Caller, r cluster.Request) (HandEdits, error) {
	waits := r.State == cluster.Pending || r.State == cluster.DeliveryFailed
	if !waits || r.Plan.BaseRevision == 0 || len(r.Plan.Files) == 0 {
		return HandEdits{}, nil
	}
	edits, err := p.RecentHandEdits(ctx, caller, r.Spec.Org, r.Spec.Name)
	if err != nil || edits.cluster.LastRequestID != r.ID {
		return HandEdits{}, err
	}
	edits.Files = slices.DeleteFunc(edits.Files, func(edit HandEdit) bool {
		planned, found := fileIn(slices.Concat(r.Plan.Files, r.Plan.Bases()), edit.Path), fileIn(edits.found, edit.Path)
		if planned.Path == "" && (fileIn(edits.current.Plan.Bases(), edit.Path).Path != "" || r.Plan.Origin != nil && r.Plan.AcceptsEdits()) {
			return true
		}
		if edit.Gone {
			return planned.Path == "" || r.Plan.Operation == cluster.Delete
		}
		return planned.Content == found.Content || planned.Replaces == cluster.Checksum(found.Content)
	})
	return edits, nil
}

func fileIn(files []cluster.File, path string) cluster.File {
	if i := slices.IndexFunc(files, func(file cluster.File) bool { return file.Path == path }); i >= 0 {
		return files[i]
	}
	return cluster.File{}
}

func (p *Portal) handEdits(ctx context.Context, caller Caller, org, name string, notBefore time.Time, patience time.Duration) (edits HandEdits, err error) {
	c, err := p.cluster(ctx, caller, org, name)
	if err != nil {
		return edits, err
	}
	repository, inGit := p.parts.Targets[c.Target].(delivery.Inspector)
	if !inGit || c.Revision == 0 || c.Phase == cluster.Deleted {
		return HandEdits{Unchecked: "Slipway keeps no files of this cluster in Git."}, nil
	}
	last, err := p.parts.Store.LastRequest(ctx, c)
	if err != nil {
		return edits, err
	} else if last.State.Open() && last.State != cluster.Pending {
		return HandEdits{Unchecked: "A change is being delivered."}, nil
	}
	edits.cluster, edits.CanAccept = c, !last.State.Open() && !c.Removing && caller.MayRequest(org) == nil
	if edits.current, err = p.parts.Store.Revision(ctx, c.ID, c.Revision); err != nil || len(edits.current.Plan.Remaining()) == 0 {
		return edits, err
	}
	// An older fetch would lack the last commit, or what it was refused for.
	if notBefore.Before(last.ChangedAt) {
		notBefore = last.ChangedAt.Add(time.Millisecond)
	}
	reading, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if edits.found, err = repository.Inspect(reading, edits.current.Plan, notBefore); cluster.CodeOf(err) != "" {
		return HandEdits{Unchecked: err.Error(), Unreadable: true}, nil
	} else if err != nil {
		return HandEdits{Unchecked: "The Git repository could not be read just now.", Unreadable: true}, nil
	}
	edits.Files, err = p.compareFiles(ctx, edits.current, edits.found)
	return edits, err
}

func (p *Portal) compareFiles(ctx context.Context, current cluster.Request, files []cluster.File) (edits []HandEdit, err error) {
	for _, wrote := range slices.Concat(current.Plan.Remaining(), current.Plan.Bases()) {
		switch found := fileIn(files, wrote.Path); {
		case found.Path == "":
			edits = append(edits, HandEdit{Path: wrote.Path, Gone: true})
		case len(found.Content) > values.MaxBytes:
			edits = append(edits, HandEdit{Path: wrote.Path})
		case found.Content != wrote.Content:
			template, err := p.parts.Store.Template(ctx, current)
			if err != nil {
				return nil, err
			}
			edits = append(edits, HandEdit{Path: wrote.Path, Diff: udiff.Unified("written", "in Git", wrote.Content, plan.Mask(template, found.Content, wrote.Content))})
		}
	}
	return edits, nil
}
