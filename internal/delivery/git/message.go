package git

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-git/go-git/v5/plumbing/object"

	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/delivery"
	"slipway.dev/slipway/internal/delivery/forge"
)

var (
	slipway = object.Signature{Name: "Slipway", Email: "slipway@slipway.invalid"}
	verbs   = map[cluster.Operation]string{cluster.Create: "Create", cluster.Update: "Update", cluster.Delete: "Delete"}
	// noBrackets keeps a name from closing Git's "name <email>".
	noBrackets = strings.NewReplacer("<", "", ">", "")
)

// message starts every line itself, so nothing that a user wrote can pass for a trailer.
func message(job delivery.Job) string {
	var text strings.Builder
	if reason := strings.TrimSpace(job.Reason); reason != "" {
		for line := range strings.Lines(reason) {
			fmt.Fprintln(&text, strings.TrimSpace("> "+oneLine(line)))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "Requested-by: %s\n", credit(job.Requester))
	for _, approver := range job.Approvers {
		fmt.Fprintf(&text, "Approved-by: %s\n", credit(approver))
	}
	words := forge.EscapeMentions(text.String())
	if job.URL != "" {
		words += "Slipway-URL: " + oneLine(job.URL) + "\n"
	}
	return subject(job) + "\n\n" + words + mark(job) + "\n"
}

func subject(job delivery.Job) string {
	return fmt.Sprintf("%s cluster %s/%s", verbs[job.Plan.Operation], job.Plan.Org, job.Plan.Cluster)
}

func author(person cluster.Person) object.Signature {
	clean := func(text string) string { return oneLine(noBrackets.Replace(text)) }
	return object.Signature{Name: cmp.Or(clean(person.Name), clean(person.ID), slipway.Name), Email: cmp.Or(clean(person.Email), slipway.Email)}
}

func credit(person cluster.Person) string {
	signature := author(person)
	if signature.Email == slipway.Email {
		return signature.Name
	}
	return signature.String()
}

// oneLine turns line breaks, control characters and the marks that reorder text into single spaces.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}
