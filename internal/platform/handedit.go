package platform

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

// HandEdits is what people have changed in a cluster's files since Slipway wrote them.
type HandEdits struct {
	// Unchecked says why there is no verdict. Unreadable is set if that is a fault.
	Unchecked  string
	Unreadable bool
	Files      []HandEdit
	// Current delivered the files, and Found is what Git has of them.
	Current cluster.Request
	Found   []cluster.File
}

// HandEdit is a file, or an entry of one, that is gone or differs.
type HandEdit struct {
	Path string `json:"path"`
	Gone bool   `json:"gone,omitempty"`
	Diff string `json:"diff,omitempty" doc:"From what Slipway wrote to what Git has. Lines that may hold a secret are hidden."`
}

// ReadHandEdits compares a cluster's files with its revision. It makes do with any fetch after notBefore.
func (p *Platform) ReadHandEdits(
	ctx context.Context, c cluster.Cluster, notBefore time.Time, timeout time.Duration,
) (edits HandEdits, err error) {
	repository, inGit := p.Targets[c.Target].(delivery.HandEditReader)
	if !inGit || c.Revision == 0 || c.Phase == cluster.Deleted {
		return HandEdits{Unchecked: "Slipway keeps no files of this cluster in Git."}, nil
	}
	last, err := p.Store.LastRequest(ctx, c)
	if err != nil {
		return edits, err
	} else if last.State.Open() && last.State != cluster.Pending {
		return HandEdits{Unchecked: "A change is being delivered."}, nil
	}
	edits.Current, err = p.Store.Revision(ctx, c.ID, c.Revision)
	if err != nil {
		return edits, err
	}
	if len(edits.Current.Plan.FilesAfterDelivery()) == 0 {
		return edits, nil
	}
	// An older fetch would lack the last commit, or what it was refused for.
	notBefore = latest(notBefore, last.ChangedAt)
	reading, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	edits.Found, err = repository.Inspect(reading, edits.Current.Plan, notBefore)
	if cluster.CodeOf(err) != "" {
		return HandEdits{Unchecked: err.Error(), Unreadable: true}, nil
	} else if err != nil {
		return HandEdits{Unchecked: "The Git repository could not be read just now.", Unreadable: true}, nil
	}
	edits.Files, err = p.compareFiles(ctx, edits.Current, edits.Found)
	return edits, err
}

func (p *Platform) compareFiles(ctx context.Context, current cluster.Request, files []cluster.File) (edits []HandEdit, err error) {
	for _, wrote := range slices.Concat(current.Plan.FilesAfterDelivery(), current.Plan.BaseFiles()) {
		switch found := cluster.FileAt(files, wrote.Path); {
		case found.Path == "":
			edits = append(edits, HandEdit{Path: wrote.Path, Gone: true})
		case len(found.Content) > values.MaxBytes:
			edits = append(edits, HandEdit{Path: wrote.Path})
		case found.Content != wrote.Content:
			template, err := p.Store.Template(ctx, current)
			if err != nil {
				return nil, err
			}
			redacted := plan.Redact(template, found.Content, wrote.Content)
			edits = append(edits, HandEdit{Path: wrote.Path, Diff: udiff.Unified("written", "in Git", wrote.Content, redacted)})
		}
	}
	return edits, nil
}
