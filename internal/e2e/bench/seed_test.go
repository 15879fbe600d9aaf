package bench

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"slipway.dev/slipway/internal/app"
	"slipway.dev/slipway/internal/cluster"
	"slipway.dev/slipway/internal/driver"
	"slipway.dev/slipway/internal/e2e/rig"
	"slipway.dev/slipway/internal/request"
	"slipway.dev/slipway/internal/store"
	"slipway.dev/slipway/internal/values"
)

const (
	// pastEntries and those of the first sight of its objects give each cluster just over 100.
	pastEntries = 45
	// members is how many users acme has, so that no limit on one user's streams is reached.
	members  = 100
	someTime = "2020-01-01T00:00:00Z"
)

// fleet is an installation whose clusters have all been delivered, and are Ready on the hub. Slipway has yet to see them there.
type fleet struct {
	installation
	database string
	clusters []seeded
	// memberTokens are those of acme's users.
	memberTokens []string
	adminToken   string
}

type seeded struct {
	id, org, name string
	// from makes the cluster's texts of the pattern's.
	from *strings.Replacer
}

func (c seeded) path() string { return "/orgs/" + c.org + "/clusters/" + c.name }

// seedFleet gives acme 60% of the clusters, so that its pages are full even in a fleet of 100.
func seedFleet(b *testing.B, size int) *fleet {
	f := &fleet{installation: install(b)}
	for i := range size {
		c := seeded{id: store.NewID(), org: orgs[max(i%10-5, 0)], name: fmt.Sprintf("%s-%05d", []string{"batch", "data", "web"}[i*3/size], i)}
		c.from = strings.NewReplacer("pattern", c.name, "acme", c.org, "10.0.0.0/24", fmt.Sprintf("10.%d.%d.0/24", i/256, i%256),
			"xxxxx", c.id[:5], "some-uid", string(uuid.NewUUID()))
		f.clusters = append(f.clusters, c)
	}
	pattern := f.preview(b)
	f.seedDatabase(b, pattern)
	f.seedHub(b, pattern)
	return f
}

// preview issues the tokens, and returns the one request that all clusters are made from.
func (f *fleet) preview(b *testing.B) request.Preview {
	program, err := app.New(b.Context(), f.config, slog.New(slog.DiscardHandler), app.Options{})
	must(b, err)
	defer program.Close()
	issue := func(name, group string) string {
		token, err := program.Services().Identity.IssueToken(b.Context(), cluster.User{Person: cluster.Person{ID: name, Name: name}, Groups: []string{group}}, "bench", 24*time.Hour)
		must(b, err)
		return token
	}
	f.adminToken = issue("platform", "platform")
	for i := range members {
		f.memberTokens = append(f.memberTokens, issue(member(i).ID, "acme"))
	}
	caller, err := program.Services().Identity.ByToken(b.Context(), f.memberTokens[0])
	must(b, err)
	spec := cluster.Spec{Org: "acme", Name: "pattern", Template: "capi-starter", Target: "hub"}
	pattern, err := program.Services().Requests.Preview(b.Context(), caller, request.Draft{Operation: cluster.Create, Spec: spec})
	must(b, err)
	if pattern.Problems.HasBlocker() {
		b.Fatal(pattern.Problems)
	}
	f.database = program.Config().Database.Path
	return pattern
}

func member(i int) cluster.Person {
	name := fmt.Sprint("member-", i%members)
	return cluster.Person{ID: name, Name: name}
}

func (f *fleet) seedDatabase(b *testing.B, pattern request.Preview) {
	ctx := b.Context()
	db, err := store.Open(ctx, f.database)
	must(b, err)
	defer db.Close()
	text, err := json.Marshal(cluster.Request{Spec: pattern.Draft.Spec, Plan: pattern.Plan})
	must(b, err)
	must(b, db.Write(ctx, func(tx *store.Tx) error {
		for i, seed := range f.clusters {
			var r cluster.Request
			must(b, json.Unmarshal([]byte(seed.from.Replace(string(text))), &r))
			r.ID, r.ClusterID, r.Requester, r.State, r.Digest = store.NewID(), seed.id, member(i), cluster.Delivered, r.Plan.Digest()
			r.CreatedAt = tx.Now.Add(time.Duration(i-len(f.clusters))*time.Second - 48*time.Hour)
			c := cluster.Cluster{
				ID: seed.id, Org: seed.org, Name: seed.name, Template: r.Spec.Template, Driver: pattern.Template.Driver, Target: "hub", Hub: "hub",
				Phase: cluster.Provisioning, Revision: 1, LastRequestID: r.ID, OwnerID: r.Requester.ID, CreatedBy: r.Requester.Name, CreatedAt: r.CreatedAt,
			}
			must(b, tx.AddCluster(ctx, c))
			must(b, tx.Reserve(ctx, c, r.Plan))
			must(b, tx.PutRequest(ctx, r, pattern.Template))
			must(b, tx.RecordTransition(ctx, &r, cluster.Deliver, cluster.Person{}, "Applied to the hub."))
			must(b, tx.AddRevision(ctx, r))
		}
		return nil
	}))

	raw, err := sql.Open("sqlite", f.database)
	must(b, err)
	defer raw.Close()
	_, err = raw.ExecContext(ctx, fmt.Sprintf(`WITH RECURSIVE past (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM past WHERE n < %[1]d)
		INSERT INTO timeline (cluster_id, id, happened_at, kind, object, type, status, reason, message, tone, actor, request_id)
		SELECT c.id, c.last_entry + n, c.last_entry_at, 'condition', 'Cluster/' || c.name, 'Available', 'False', 'NotAvailable',
			'* WorkersAvailable: ' || n || ' attempts so far, and 0 available replicas, at least 1 required', 'busy', '', '' FROM clusters c, past ORDER BY 1, 2;
		UPDATE clusters SET last_entry = last_entry + %[1]d`, pastEntries))
	must(b, err)
}

// seedHub has the API server accept each of the pattern's objects, which gives it defaults and managedFields, and copies what that stored.
func (f *fleet) seedHub(b *testing.B, pattern request.Preview) {
	written := rig.Objects(b, pattern.Plan.Objects[0].Manifest)[0]
	manifests, err := os.ReadFile(filepath.Join("testdata", "cluster.yaml"))
	must(b, err)
	objects := rig.Objects(b, strings.ReplaceAll(string(manifests), "VERSION", driver.Field[string](written.Object, "spec", "topology", "version")))
	objects[0].Object = values.Merge(written.Object, objects[0].Object)
	for _, object := range objects {
		object.SetNamespace("org-acme")
		spellOutConditions(driver.Field[map[string]any](object.Object, "status"))
		stored := f.hub.ApplyObject(b, object)
		must(b, f.hub.Resource(b, object).Delete(b.Context(), object.GetName(), metav1.DeleteOptions{}))
		uid := string(stored.GetUID())
		stored.SetResourceVersion("")
		text, err := stored.MarshalJSON()
		must(b, err)
		f.hub.Restore(b, stored, func(yield func(types.NamespacedName, []byte) bool) {
			for _, c := range f.clusters {
				name := types.NamespacedName{Namespace: "org-" + c.org, Name: c.from.Replace(object.GetName())}
				if !yield(name, scatterTimes(strings.Replace(c.from.Replace(string(text)), uid, string(uuid.NewUUID()), 1))) {
					return
				}
			}
		})
	}
}

func spellOutConditions(status map[string]any) {
	var conditions []any
	for _, reason := range driver.Items[string](status, "conditions") {
		name, negative := strings.CutPrefix(reason, "Not")
		condition := map[string]any{"type": name, "status": "True", "reason": reason, "message": "", "observedGeneration": int64(1), "lastTransitionTime": someTime}
		if negative {
			condition["status"] = "False"
		}
		conditions = append(conditions, condition)
	}
	status["conditions"] = conditions
}

// scatterTimes gives each condition a time of its own, since identical copies would flatter a compressed cache.
func scatterTimes(object string) (text []byte) {
	parts := strings.Split(object, someTime)
	for _, part := range parts[:len(parts)-1] {
		text = time.Now().Add(-rand.N(24*time.Hour)).UTC().AppendFormat(append(text, part...), time.RFC3339)
	}
	return append(text, parts[len(parts)-1]...)
}

func (f *fleet) entries(b *testing.B) (count int) {
	raw, err := sql.Open("sqlite", f.database)
	must(b, err)
	defer raw.Close()
	must(b, raw.QueryRowContext(b.Context(), `SELECT COUNT(*) FROM timeline`).Scan(&count))
	return count
}
