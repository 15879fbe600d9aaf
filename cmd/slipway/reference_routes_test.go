package main

type apiPurpose struct{ operationID, text string }

// apiTopics orders the routes of docs/api-reference.md and says what each is for, which the OpenAPI document does not.
// The preview of an operation is listed with it, and needs no entry.
var apiTopics = []struct {
	heading  string
	purposes []apiPurpose
}{
	{"Templates", []apiPurpose{
		{"list-templates", "Lists the templates that the org can order."},
		{"get-template", "Gives a member all that is needed to order a template, such as its schema, defaults, choices and targets."},
		{"suggest-templates", "Lists the templates that fit some `values` or `uploads`, the best first."},
		{"preview-template", "Shows an admin what a new version of a template would do to its clusters, as `slipway template impact` " +
			"does."},
	}},
	{"Requests", []apiPurpose{
		{"submit-request", "[Submits a request](api.md#submitting) to create, update or delete a cluster."},
		{"find-identical-request", "Finds the open request that asks for the same as a submission, or answers 404."},
		{"list-requests", "Lists the org's requests, newest first."},
		{"list-all-requests", "Lists the requests of all your orgs."},
		{"get-request", "Gives a request with its manifests, diff and history. With Git, it also has its commit and its " +
			"[hops](gitops.md#hops)."},
		{"approve-request", "Approves a request. The body must name its `digest`."},
		{"reject-request", "Rejects a request. The `digest` and the `reason` are optional."},
		{"request-changes", "Asks for changes, with a `reason`. The request stays `pending`, with `changesRequested`, until it is " +
			"edited."},
		{"edit-request", "Changes your own open request, and submits it again."},
		{"comment-on-request", "Adds a comment to a request."},
		{"withdraw-request", "Withdraws a request that has not been delivered. If it may have been written, or has a pull request, it " +
			"keeps its state and has `stopping` until Slipway knows the outcome. If it did arrive, it ends as `delivered`."},
		{"retry-request", "Delivers a failed request again, exactly as it was approved."},
		{"override-window", "Lets an admin deliver a request that waits for a [window or a " +
			"freeze](rollouts.md#allow-changes-only-at-certain-times). It needs a `reason`."},
	}},
	{"Clusters", []apiPurpose{
		{"list-clusters", "[Lists the org's clusters](fleet.md#find-clusters), by name unless you set `sort`. Deleted ones are listed " +
			"only with `phase=Deleted`."},
		{"list-all-clusters", "Lists the clusters of all your orgs."},
		{"get-cluster", "Gives a cluster with its values, its addresses (`entrances`), and its objects with their conditions."},
		{"get-timeline", "Lists a cluster's [timeline entries](api.md#timeline-entries), oldest first."},
		{"follow-timeline", "Streams a cluster's timeline entries as Server-Sent Events."},
		{"list-actions", "Lists a cluster's [quick actions](changes.md), each with its `questions` or with why it is `unavailable`."},
		{"take-action", "Submits the update that a quick action makes, with `answers` such as `{\"workers.nodes\": \"5\"}`."},
		{"transfer-cluster", "Gives a cluster to another member of the org."},
		{"finish-deletion", "Lets an admin delete the `leftovers` that a deletion has left on the hub."},
		{"adopt-cluster", "Lets an admin request the [adoption](fleet.md#adoption) of a discovered cluster, which is `readOnly` until " +
			"then."},
		{"adopt-from-git", "Lets an admin request the [adoption of a cluster from Git](git-adoption.md)."},
		{"list-recoverable-clusters", "Lists, for an admin, the clusters that [recovery](recovery.md) can take back."},
		{"get-drift", "Lists the objects that have [drifted](fleet.md#drift), or says why they are `unchecked`. `ahead` says what [the " +
			"database has missed](recovery.md)."},
		{"end-drift", "Submits an update that undoes the drift, accepts it, or catches up with what the database has missed."},
		{"get-hand-edits", "Lists the cluster's files that were [changed in Git](changes.md#changes-made-in-git), or says why they are " +
			"`unchecked`."},
		{"accept-hand-edits", "Submits an update that accepts the changes made in Git."},
	}},
	{"Access to clusters", []apiPurpose{
		{"download-kubeconfig", "Gives the cluster's admin [kubeconfig](fleet.md#kubeconfigs-and-links)."},
		{"get-access", "Says who has [access](access.md) to a cluster, which ClusterRoles you have, and which you can request."},
		{"get-server", "Gives the address of the cluster's API server."},
		{"create-cluster-token", "Gives you a short-lived token for the cluster's API server."},
		{"request-access", "Asks for a ClusterRole for some time."},
		{"approve-access", "Approves a request for access."},
		{"end-access", "Rejects or withdraws a request for access, or ends the access that it gave."},
		{"revoke-access", "Lets an admin take away a user's access to the cluster."},
		{"restore-access", "Lets an admin give back the access that was revoked."},
	}},
	{"Rollouts", []apiPurpose{
		{"start-rollout", "Starts a [rollout](rollouts.md). `orgs`, `selector`, `filter` and `clusters` select the clusters. The " +
			"`change` has either `reverses` or any of its other fields."},
		{"preview-rollout", "Shows what a rollout would do, and stores nothing."},
		{"list-rollouts", "Lists rollouts."},
		{"get-rollout", "Gives a rollout with its waves, its clusters and the approvals that it still needs."},
		{"get-rollout-difference", "Gives what a rollout does to one cluster."},
		{"approve-rollout", "Approves a rollout. The body must name its `digest`."},
		{"reject-rollout", "Rejects a rollout."},
		{"pause-rollout", "Keeps a rollout from opening more requests."},
		{"resume-rollout", "Resumes a paused rollout, and accepts its failures so far."},
		{"abort-rollout", "Ends a rollout, and withdraws those of its requests that have not been written."},
		{"retry-rollout", "Tries again the clusters that failed or were set aside."},
		{"skip-rollout", "Leaves one `cluster` out of a rollout."},
		{"override-window-rollout", "Lets a rollout go ahead despite a window or a freeze. It needs a `reason`."},
	}},
	{"Quotas, costs and the audit log", []apiPurpose{
		{"list-quotas", "Lists the org's quotas and your own, with how much of each is used."},
		{"get-cost", "Gives the org's monthly [cost estimate](cost.md)."},
		{"search-audit", "Lets an admin search the org's [audit log](notifications.md#the-audit-log), newest first."},
		{"search-all-audit", "Searches the audit logs of all the orgs in which you are an admin."},
	}},
	{"Your account", []apiPurpose{
		{"get-me", "Gives your name and groups, and your role in each of your orgs."},
		{"list-notifications", "Lists your notifications, newest first, and says how many are `unread`."},
		{"mark-notifications-read", "Marks your notifications as read, up to the time `until`."},
		{"list-tokens", "Lists your API tokens."},
		{"create-token", "Creates an API token. It needs a browser session, because a token cannot create another."},
		{"revoke-token", "Revokes one of your API tokens."},
		{"begin-login", "Starts a terminal's sign-in. It gives a `secret`, and a `code` for the user to type at `/account/terminal`."},
		{"redeem-login", "Exchanges that `secret` for a token. It answers 202 until the code is typed, then 201 once. After that, or " +
			"after 10 minutes, it answers 404."},
		{"logout", "Revokes the token that the call is made with."},
	}},
	{"The server", []apiPurpose{
		{"get-health", "Gives a platform admin the content of [the admin page](configuration.md#the-admin-page)."},
		{"get-backstage-feed", "Gives the [Backstage feed](api.md#backstage). A feed token goes in the query."},
		{"get-openapi", "Gives the OpenAPI document."},
	}},
}
