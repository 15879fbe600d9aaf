package e2e

import (
	"compress/bzip2"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"slipway.dev/slipway/internal/delivery/git/repo"
	"slipway.dev/slipway/internal/e2e/rig"
)

// Each folder holds what users stored with one released version. Its README says what that is.
func TestWhatAReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	folders, err := os.ReadDir("testdata/released")
	must(t, err)
	for _, folder := range folders {
		for _, engine := range []string{"SQLite", "PostgreSQL"} {
			t.Run(folder.Name()+" on "+engine, func(t *testing.T) {
				t.Parallel()
				r := restoreRelease(t, filepath.Join("testdata/released", folder.Name()))

				// With its queue running, a request would be delivered before it could be read as approved.
				r.open(engine, "UPDATE deliveries SET due_at = due_at + 3600000")
				r.expectRecordedReplies()
				r.stop()

				r.open(engine)
				r.finishOpenRequests()
				r.finishDeletion()
				r.updateAgain()
				equal(t, "requests that are still open", len(r.openRequests()), 0)
			})
		}
	}
}

// releaseFacts is a fixture's facts.yaml.
type releaseFacts struct {
	TakenAt time.Time
	// MillisecondColumns and TextColumns hold times, and are named as TABLE.COLUMN.
	MillisecondColumns, TextColumns []string
	// Tokens and Cookies are by user.
	Tokens, Cookies map[string]string
	// Repositories are by target.
	Repositories map[string]string
	// PullRequest is the one that is open on the GitLab stand-in.
	PullRequest struct{ Target, Branch string }
	// Withdraw names the clusters whose failed request cannot succeed.
	Withdraw []string
	// Deleting is the cluster whose deletion has a commit still due, once the finalizers of HeldBy are gone.
	Deleting struct {
		Cluster, Target, Folder string
		HeldBy                  fields
	}
	Updates []struct{ Cluster, Set, Shows string }
}

// recordedReply is what the release answered to a GET.
type recordedReply struct {
	Path   string `json:"path"`
	Token  string `json:"token,omitempty"`
	Cookie string `json:"cookie,omitempty"`
	Status int    `json:"status"`
	Body   any    `json:"body"`
}

// releasedSite is a site on what a release left behind, with all times moved as if it had been stopped just now.
type releasedSite struct {
	*site
	folder string
	facts  releaseFacts
	shift  time.Duration
	host   *rig.FakeHost
}

func restoreRelease(t *testing.T, folder string) *releasedSite {
	r := &releasedSite{folder: folder, host: rig.StartGitLab(t)}
	must(t, yaml.UnmarshalStrict([]byte(readFile(t, filepath.Join(folder, "facts.yaml"))), &r.facts))
	r.site = &site{t: t, hub: rig.StartHub(t), dir: t.TempDir(), namespace: "org-acme", tokens: r.facts.Tokens}
	// Times on a hub have no fractions of a second.
	r.shift = time.Since(r.facts.TakenAt).Truncate(time.Second)
	must(t, os.CopyFS(r.dir, os.DirFS(folder)))
	r.restoreHub()
	r.restoreRepositories()
	r.reopenPullRequest()
	r.grant([]byte(readFile(t, r.configFile())))
	return r
}

func (r *releasedSite) unzip(name string) string {
	file, err := os.Open(filepath.Join(r.folder, name))
	must(r.t, err)
	defer file.Close()
	content, err := io.ReadAll(bzip2.NewReader(file))
	must(r.t, err)
	return string(content)
}

var timeInText = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)`)

// shiftTimes also puts each time in UTC, so that the machine's zone does not count.
func shiftTimes(t *testing.T, text string, shift time.Duration) string {
	return timeInText.ReplaceAllStringFunc(text, func(old string) string {
		moment, err := time.Parse(time.RFC3339Nano, old)
		must(t, err)
		return moment.Add(shift).UTC().Format(time.RFC3339Nano)
	})
}

// restoreHub writes to etcd, since the API server would give each object a new UID and generation.
func (r *releasedSite) restoreHub() {
	for _, object := range rig.Objects(r.t, shiftTimes(r.t, r.unzip("hub.yaml.bz2"), r.shift)) {
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		name := types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
		text, err := object.MarshalJSON()
		must(r.t, err)
		must(r.t, r.hub.Overwrite(resource.GroupResource(), name, text))
	}
	// The CRDs come last, so that the API server's first list of each kind is whole.
	r.hub.InstallCRDs(r.t, filepath.Join(r.folder, "crds.yaml"))
}

func (r *releasedSite) repositoryOf(target string) string {
	if target == r.facts.PullRequest.Target {
		return r.host.Access().Dir
	}
	return filepath.Join(r.dir, r.facts.Repositories[target]+".git")
}

func (r *releasedSite) restoreRepositories() {
	for target, name := range r.facts.Repositories {
		repository := r.repositoryOf(target)
		runGit(r.t, r.dir, "init", "--bare", "-b", "main", repository)
		runGit(r.t, repository, "fetch", filepath.Join(r.dir, name+".bundle"), "refs/heads/*:refs/heads/*")
	}
}

// reopenPullRequest is needed because the stand-in keeps its pull requests in memory.
func (r *releasedSite) reopenPullRequest() {
	access := r.host.Access()
	address := access.API + "/projects/acme%2Fplatform%2Ffleet/merge_requests"
	body := fmt.Sprintf(`{"source_branch": %q, "target_branch": "main", "title": "A cluster"}`, r.facts.PullRequest.Branch)
	request, err := http.NewRequestWithContext(r.t.Context(), http.MethodPost, address, strings.NewReader(body))
	must(r.t, err)
	request.Header.Set("Private-Token", access.Token)
	transport, err := repo.Transport(access.CAFile)
	must(r.t, err)
	reply, err := transport.RoundTrip(request)
	must(r.t, err)
	defer reply.Body.Close()
	equal(r.t, "the status of opening the pull request", reply.StatusCode, http.StatusCreated)
}

// open serves a new copy of the database, after running the statements on it at its old schema.
func (r *releasedSite) open(engine string, statements ...string) {
	t := r.t
	db, setting := r.restoreDatabase(engine)
	r.shiftDatabase(db)
	for _, statement := range statements {
		_, err := db.ExecContext(t.Context(), statement)
		must(t, err)
	}
	must(t, db.Close())

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r.address = listener.Addr().String()
	access := r.host.Access()
	blanks := strings.NewReplacer(
		"ADDRESS", r.address, "DATABASE", setting, "KUBECONFIG", r.hub.Account(t).Kubeconfig,
		"HOST_URL", access.URL, "HOST_API", access.API, "HOST_CA", access.CAFile, "HOST_TOKEN", secretFile(t, access.Token))
	config := blanks.Replace(readFile(t, filepath.Join(r.folder, "slipway.yaml")))
	must(t, os.WriteFile(r.configFile(), []byte(config), 0o600))
	r.serve(listener)
}

// restoreDatabase also returns the config's value for `database`.
func (r *releasedSite) restoreDatabase(engine string) (*sql.DB, string) {
	t := r.t
	if engine == "SQLite" {
		file := tempFile(t, r.unzip("sqlite.db.bz2"))
		db, err := sql.Open("sqlite", "file:"+file+"?_pragma=synchronous(off)")
		must(t, err)
		return db, fmt.Sprintf("{path: %q}", file)
	}
	url := sharedPostgres(t).Database(t)
	db, err := sql.Open("pgx", url)
	must(t, err)
	// A dump empties its connection's search path.
	_, err = db.ExecContext(t.Context(), r.unzip("postgres.sql.bz2")+"RESET search_path;")
	must(t, err)
	return db, "{url: " + secretFile(t, url) + "}"
}

// shiftDatabase keeps tokens from expiring, requests from lapsing and timelines from being pruned, however old the fixture is.
func (r *releasedSite) shiftDatabase(db *sql.DB) {
	t := r.t
	for _, name := range r.facts.MillisecondColumns {
		table, column, _ := strings.Cut(name, ".")
		update := fmt.Sprintf("UPDATE %s SET %[2]s = %[2]s + $1 WHERE %[2]s > 0", table, column)
		_, err := db.ExecContext(t.Context(), update, r.shift.Milliseconds())
		must(t, err)
	}
	for _, name := range r.facts.TextColumns {
		table, column, _ := strings.Cut(name, ".")
		update := fmt.Sprintf("UPDATE %s SET %[2]s = $1 WHERE %[2]s = $2", table, column)
		for _, old := range distinctTexts(t, db, table, column) {
			_, err := db.ExecContext(t.Context(), update, shiftTimes(t, old, r.shift), old)
			must(t, err)
		}
	}
}

func distinctTexts(t *testing.T, db *sql.DB, table, column string) (texts []string) {
	rows, err := db.QueryContext(t.Context(), fmt.Sprintf("SELECT DISTINCT %s FROM %s", column, table))
	must(t, err)
	defer rows.Close()
	for rows.Next() {
		var text string
		must(t, rows.Scan(&text))
		texts = append(texts, text)
	}
	must(t, rows.Err())
	return texts
}

// ask makes a recorded call again.
func (r *releasedSite) ask(call recordedReply) recordedReply {
	reply := r.as(call.Token).send(http.MethodGet, call.Path, "", "Cookie", r.facts.Cookies[call.Cookie])
	text := strings.ReplaceAll(reply.body, r.address, "ADDRESS")
	text = shiftTimes(r.t, text, 0)
	call.Status, call.Body = reply.status, nil
	if strings.Contains(reply.header.Get("Content-Type"), "json") {
		must(r.t, json.Unmarshal([]byte(text), &call.Body))
		return call
	}
	var documents []any
	for _, object := range rig.Objects(r.t, text) {
		documents = append(documents, object.Object)
	}
	call.Body = documents
	return call
}

func (r *releasedSite) expectRecordedReplies() {
	var replies []recordedReply
	// The changelog has this difference: the audit log now names Slipway for its own steps.
	recorded := regexp.MustCompile(`"actor":\s*"",(\s*"actorID")`).ReplaceAllString(r.unzip("replies.json.bz2"), `"actor":"Slipway",$1`)
	must(r.t, json.Unmarshal([]byte(shiftTimes(r.t, recorded, r.shift)), &replies))
	if len(replies) == 0 {
		r.t.Fatal("the fixture has no replies")
	}
	for _, want := range replies {
		got := r.ask(want)
		equal(r.t, "the status of "+want.Path, got.Status, want.Status)
		expectWithin(r.t, want.Path+" ", got.Body, want.Body)
	}
}

// expectWithin lets got have more keys than want, since later versions add fields and a hub adds its own.
func expectWithin(t *testing.T, path string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case fields:
		object, _ := got.(fields)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			used, isCount := object[key].(float64)
			if key == "used" && isCount && used > want[key].(float64) {
				continue // Discovered clusters have come to count against a quota.
			}
			expectWithin(t, path+"."+key, object[key], want[key])
		}
	case []any:
		list, _ := got.([]any)
		equal(t, "the length of "+path, len(list), len(want))
		for i := range min(len(list), len(want)) {
			expectWithin(t, fmt.Sprintf("%s[%d]", path, i), list[i], want[i])
		}
	default:
		equal(t, path, got, want)
	}
}

// releasedRequest is the part of a request that the test reads.
type releasedRequest struct {
	ID, Kind, Cluster, Target, State, Digest, Manifests, Commit, Outcome string

	ChangesRequested bool
	Files            []struct {
		Path, Content string
		Entry         bool
	}
}

func (r *releasedSite) read(id string) releasedRequest {
	return decode[releasedRequest](r.as("dev").get("/requests/" + id).expect(http.StatusOK))
}

func (r *releasedSite) openRequests() []releasedRequest {
	all := decode[struct{ Items []releasedRequest }](r.as("dev").get("/requests?limit=1000").expect(http.StatusOK)).Items
	return slices.DeleteFunc(all, func(request releasedRequest) bool {
		return slices.Contains([]string{"delivered", "rejected", "withdrawn"}, request.State)
	})
}

// recordedOpenRequests has the requests as the release showed them, since those in the queue are on their way by now.
func (r *releasedSite) recordedOpenRequests() (open []releasedRequest) {
	var replies []struct {
		Path string
		Body json.RawMessage
	}
	must(r.t, json.Unmarshal([]byte(r.unzip("replies.json.bz2")), &replies))
	for _, reply := range replies {
		if !strings.Contains(reply.Path, "/requests/") {
			continue
		}
		var request releasedRequest
		must(r.t, json.Unmarshal(reply.Body, &request))
		if slices.Contains([]string{"pending", "approved", "awaiting-merge", "failed"}, request.State) {
			open = append(open, request)
		}
	}
	return open
}

func (r *releasedSite) finishOpenRequests() {
	dev := r.as("dev")
	open := r.recordedOpenRequests()
	equal(r.t, "the fixture has open requests", len(open) > 0, true)
	for _, request := range open {
		path := "/requests/" + request.ID
		switch {
		case slices.Contains(r.facts.Withdraw, request.Cluster):
			dev.post(path+"/withdraw", fields{}).expect(http.StatusOK)
			equal(r.t, "the state of "+request.Cluster, r.read(request.ID).State, "withdrawn")
			continue
		case request.State == "failed":
			r.as("admin").post(path+"/retry", fields{}).expect(http.StatusOK)
		case request.State == "awaiting-merge":
			must(r.t, r.host.Merge(r.t, 1, "merge"))
		case request.ChangesRequested:
			dev.post(path+"/edit", fields{"reason": "As asked"}).expect(http.StatusOK)
			request = r.read(request.ID)
			r.approve(request)
		case request.State == "pending":
			r.approve(request)
		}
		r.expectDelivered(request)
	}
}

// approve is by the admin who has neither asked for nor approved anything that is open.
func (r *releasedSite) approve(request releasedRequest) {
	r.as("admin2").post("/requests/"+request.ID+"/approve", fields{"digest": request.Digest}).expect(http.StatusOK)
}

// expectDelivered checks that what arrives is what the request showed before.
func (r *releasedSite) expectDelivered(request releasedRequest) {
	var now releasedRequest
	eventually(r.t, &now, func() bool {
		now = r.read(request.ID)
		return now.State != "approved" && now.State != "awaiting-merge"
	})
	if now.State != "delivered" {
		r.t.Errorf("the %s of %s is %s: %s", request.Kind, request.Cluster, now.State, now.Outcome)
		return
	}
	equal(r.t, "the digest of "+request.Cluster, now.Digest, request.Digest)
	if r.facts.Repositories[request.Target] == "" {
		r.expectOnHub(request)
	} else {
		r.expectInGit(request)
	}
}

func (r *releasedSite) liveCopyOf(object *unstructured.Unstructured) onHub {
	return r.object(object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName())
}

func (r *releasedSite) expectOnHub(request releasedRequest) {
	objects := rig.Objects(r.t, request.Manifests)
	equal(r.t, request.Cluster+" has manifests", len(objects) > 0, true)
	for _, object := range objects {
		name := object.GetKind() + "/" + object.GetName()
		live := r.liveCopyOf(object).live()
		switch {
		case request.Kind == "delete":
			equal(r.t, name+" is going", live == nil || live.GetDeletionTimestamp() != nil, true)
		case live == nil:
			r.t.Errorf("%s is not on the hub", name)
		default:
			// A hub never gives this field back.
			delete(object.Object, "stringData")
			expectWithin(r.t, name+" ", live.Object, object.Object)
		}
	}
}

func (r *releasedSite) expectInGit(request releasedRequest) {
	t, repository := r.t, r.repositoryOf(request.Target)
	commits := strings.Count(runGit(t, repository, "log", "main"), "Slipway-Digest: "+request.Digest)
	if request.Kind == "adopt" {
		equal(t, "commits to adopt "+request.Cluster, commits, 0)
	} else {
		equal(t, "commits for "+request.Cluster, commits, 1)
	}
	equal(t, request.Cluster+" has files", len(request.Files) > 0, true)
	for _, file := range request.Files {
		if request.Kind == "delete" {
			// Another cluster still uses each shared file.
			stays := runGit(t, repository, "ls-tree", "main", file.Path) != ""
			equal(t, file.Path+" stays", stays, strings.Contains(file.Path, "/_shared/"))
			continue
		}
		content := runGit(t, repository, "show", "main:"+file.Path)
		if file.Entry {
			entry := keysAboveEntry.ReplaceAllString(file.Content, "")
			contains(t, file.Path, onOneLine(content), onOneLine(entry))
		} else {
			equal(t, file.Path, content, strings.TrimSpace(file.Content))
		}
	}
}

// A request shows an entry under keys of its own. In the file it has neighbours, and is indented to fit them.
var keysAboveEntry = regexp.MustCompile(`(?s)^.*cluster(Pools|Deployments):`)

func onOneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func (r *releasedSite) finishDeletion() {
	deleting := r.facts.Deleting
	left := func() string { return runGit(r.t, r.repositoryOf(deleting.Target), "ls-tree", "main", deleting.Folder) }
	equal(r.t, "files stay while the teardown needs them", left() != "", true)
	first := r.as("dev").cluster(deleting.Cluster).LastRequest

	r.liveCopyOf(&unstructured.Unstructured{Object: deleting.HeldBy}).release()
	var last releasedRequest
	eventually(r.t, &last, func() bool {
		last = r.read(r.as("dev").cluster(deleting.Cluster).LastRequest)
		return last.ID != first
	})
	r.expectDelivered(last)
	equal(r.t, "what is left of "+deleting.Folder, left(), "")
}

func (r *releasedSite) updateAgain() {
	for _, update := range r.facts.Updates {
		body := fields{"kind": "update", "cluster": update.Cluster, "set": []string{update.Set}}
		request := r.read(r.as("dev").submit(body).ID)
		contains(r.t, "the manifests of "+update.Cluster, request.Manifests, update.Shows)
		r.approve(request)
		r.expectDelivered(request)
	}
}
