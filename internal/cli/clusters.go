package cli

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	"slipway.dev/slipway/internal/apitypes"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/spreadsheet"
)

// none fills an empty table cell, so that scripts can split rows on spaces.
const none = "<none>"

func age(t time.Time) string { return duration.HumanDuration(max(time.Since(t), 0)) }

func formatTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04 MST")
}

func phaseOf(c apitypes.Cluster) span {
	phase := span{string(c.Phase), c.Phase.Tone()}
	if c.Stale {
		phase.text += ",Stale"
	}
	if c.Stuck {
		phase.text += ",Stuck"
	}
	if c.Drifted {
		phase.text += ",Drifted"
	}
	if c.ReadOnly {
		phase.text += ",ReadOnly"
	}
	return phase
}

// Clusters prints the clusters that match a filter.
func (s *Session) Clusters(ctx context.Context, filter apitypes.ClusterFilter) error {
	list, err := s.Client.Clusters(ctx, s.Org, filter)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, list) {
		return nil
	}
	if s.Output == CSV {
		return printCSV(s.Out, list.Items)
	}
	head := plainRow("NAME", "ORG", "PHASE", "VERSION", "TEMPLATE", "TARGET", "AGE")
	if s.Output == Wide {
		head = append(head, plainRow("OWNER", "NODES", "COST", "EXPIRES", "BEHIND", "SUPPORT", "LABELS")...)
	}
	var rows [][]span
	for _, c := range list.Items {
		row := slices.Concat(plainRow(c.Name, c.Org), []span{phaseOf(c.Cluster)})
		for _, cell := range []string{
			c.Version, c.Template, c.Target, age(c.CreatedAt), c.Owner, strconv.Itoa(c.Nodes), c.Cost.Text, formatTime(c.ExpiresAt),
			strconv.FormatBool(c.TemplateChanged), c.Support, cluster.LabelsText(c.Labels),
		} {
			row = append(row, plain(cmp.Or(cell, none)))
		}
		rows = append(rows, row[:len(head)])
	}
	s.table("clusters", head, rows)
	return nil
}

// The formats that only the list of clusters has.
const (
	Wide = "wide"
	CSV  = "csv"
)

func printCSV(screen *Screen, clusters []apitypes.ListedCluster) error {
	var text strings.Builder
	rows := [][]string{apitypes.ClusterColumns}
	for _, c := range clusters {
		rows = append(rows, c.Cells())
	}
	err := spreadsheet.Write(&text, rows...)
	screen.PrintData(text.String())
	return err
}

// Transfer gives a cluster another owner.
func (s *Session) Transfer(ctx context.Context, name, owner string) error {
	if err := s.resolveOrg(ctx); err != nil {
		return err
	}
	if err := s.Client.Transfer(ctx, s.Org, name, owner); err != nil {
		return err
	}
	s.Out.Linef("%s/%s now belongs to %s.", s.Org, name, owner)
	return nil
}

func (s *Session) cluster(ctx context.Context, name string) (apitypes.ClusterDetail, error) {
	if err := s.resolveOrg(ctx); err != nil {
		return apitypes.ClusterDetail{}, err
	}
	return s.Client.Cluster(ctx, s.Org, name)
}

// Cluster prints one cluster's details and conditions.
func (s *Session) Cluster(ctx context.Context, name string) error {
	c, err := s.cluster(ctx, name)
	if err != nil {
		return err
	}
	if printEncoded(s.Out, s.Output, c) {
		return nil
	}
	if s.Output == Values {
		s.Out.PrintData(c.Values)
		return nil
	}
	var about facts
	about.add("Name", plain(c.Name))
	about.add("Org", plain(c.Org))
	about.add("Phase", phaseOf(c.Cluster))
	about.add("Summary", plain(c.Summary))
	about.add("Version", plain(c.Version))
	template := c.Template
	if c.TemplateChanged {
		template += " (has changed: see slipway diff --refresh-template)"
	}
	about.add("Template", plain(template))
	about.add("Target", plain(c.Target))
	about.add("Revision", plain(strconv.Itoa(c.Revision)))
	about.add("Labels", plain(cluster.LabelsText(c.Labels)))
	about.add("Created", plain(formatTime(c.CreatedAt)))
	about.add("Expires", plain(formatTime(c.ExpiresAt)))
	about.add("Last request", plain(c.LastRequest))
	for _, endpoint := range c.Endpoints {
		about.add(strings.TrimSpace("API "+endpoint.Name), plain(endpoint.APIURL))
		about.add(strings.TrimSpace("Console "+endpoint.Name), plain(endpoint.ConsoleURL))
	}
	s.Out.columns(about...)
	if len(c.Objects) > 0 && len(c.Objects[0].Conditions) > 0 {
		rows := [][]span{nil, plainRow("CONDITION", "STATUS", "REASON", "MESSAGE")}
		for _, condition := range c.Objects[0].Conditions {
			rows = append(rows, []span{plain(condition.Type), {condition.Status, condition.Tone}, plain(condition.Reason), plain(condition.Message)})
		}
		s.Out.columns(rows...)
	}
	return nil
}
