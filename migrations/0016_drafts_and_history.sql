-- +goose Up
-- Forms that people have begun and not yet submitted.
CREATE TABLE drafts (
    user_id    TEXT NOT NULL,
    id         TEXT NOT NULL,
    org        TEXT NOT NULL,
    form_path  TEXT NOT NULL,
    title      TEXT NOT NULL, -- empty while the form is as it opened
    version    BIGINT NOT NULL,
    writer     TEXT NOT NULL,
    fields     TEXT NOT NULL, -- JSON
    undo       TEXT NOT NULL, -- JSON
    saved_at   BIGINT NOT NULL,
    PRIMARY KEY (user_id, id)
);
CREATE INDEX drafts_by_age ON drafts (saved_at);

-- What a request was before each of its edits.
CREATE TABLE request_versions (
    request_id  TEXT NOT NULL REFERENCES requests (id),
    number      BIGINT NOT NULL,
    digest      TEXT NOT NULL,
    spec        TEXT NOT NULL, -- JSON
    plan        TEXT NOT NULL, -- JSON
    replaced_at BIGINT NOT NULL,
    PRIMARY KEY (request_id, number)
);
-- The rejected or withdrawn request that this one takes up again.
ALTER TABLE requests ADD COLUMN resubmits TEXT NOT NULL DEFAULT '';
CREATE INDEX requests_by_resubmitted ON requests (resubmits) WHERE resubmits <> '';

ALTER TABLE audit ADD COLUMN cluster TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN operation TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN detail TEXT NOT NULL DEFAULT ''; -- a person's reason or comment
CREATE INDEX audit_by_request ON audit (request_id, actor_id);
UPDATE audit SET cluster = subject WHERE org <> '';
-- The subject of a download may be NAME/ENDPOINT.
UPDATE audit SET cluster = COALESCE((
    SELECT MAX(c.name) FROM clusters c WHERE c.org = audit.org AND audit.subject LIKE c.name || '/%'), subject)
    WHERE org <> '' AND subject LIKE '%/%';
-- Within a JSON string the quotes would be escaped, so only the key matches.
UPDATE audit SET operation = COALESCE((
    SELECT CASE
        WHEN plan LIKE '%"operation":"create"%' THEN 'create'
        WHEN plan LIKE '%"operation":"update"%' THEN 'update'
        WHEN plan LIKE '%"operation":"delete"%' THEN 'delete'
        ELSE 'adopt' END
    FROM requests r WHERE r.id = audit.request_id), '')
    WHERE request_id <> '';
UPDATE audit SET detail = COALESCE((
    SELECT t.message FROM requests r JOIN timeline t ON t.cluster_id = r.cluster_id
    WHERE r.id = audit.request_id AND t.request_id = r.id AND t.kind = 'request' AND t.type = audit.action
    AND t.actor = audit.actor_name AND t.happened_at >= audit.happened_at ORDER BY t.id LIMIT 1), '')
    WHERE action IN ('Submitted', 'Edited', 'Rejected', 'ChangesRequested', 'Commented');
CREATE INDEX audit_by_cluster ON audit (cluster, id);

ALTER TABLE notices ADD COLUMN actor_id TEXT NOT NULL DEFAULT '';
-- The changes of phase in a row that this one is the last of, and the request that they followed.
ALTER TABLE notices ADD COLUMN changes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN after_request TEXT NOT NULL DEFAULT '';
-- A later notice stands for a folded one in the portal. Receivers do not get a held one before quiet_until.
ALTER TABLE notices ADD COLUMN folded BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE notices ADD COLUMN held BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE notices ADD COLUMN quiet_until BIGINT NOT NULL DEFAULT 0;
CREATE INDEX notices_by_cluster ON notices (org, cluster, number);
CREATE INDEX notices_by_event ON notices (event, happened_at);
CREATE INDEX notices_held ON notices (quiet_until) WHERE held;
