-- +goose Up
-- Times are Unix milliseconds. Columns marked JSON hold types of internal/cluster.

CREATE TABLE users (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    email       TEXT NOT NULL,
    idp_groups  TEXT NOT NULL, -- JSON, as of the last sign-in
    seen_at     BIGINT NOT NULL
);

CREATE TABLE sign_ins (
    state_hash  TEXT PRIMARY KEY,
    nonce       TEXT NOT NULL,
    verifier    TEXT NOT NULL,
    return_to   TEXT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);

-- Sessions and API tokens. Only the SHA-256 of each secret is kept.
CREATE TABLE grants (
    id          TEXT PRIMARY KEY,
    kind        TEXT NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE,
    user_id     TEXT NOT NULL REFERENCES users (id),
    name        TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);
CREATE INDEX grants_by_user ON grants (user_id);
CREATE INDEX grants_by_expiry ON grants (expires_at);

CREATE TABLE orgs (
    name        TEXT PRIMARY KEY
);

CREATE TABLE clusters (
    id              TEXT PRIMARY KEY,
    org             TEXT NOT NULL REFERENCES orgs (name),
    name            TEXT NOT NULL,
    template        TEXT NOT NULL,
    driver          TEXT NOT NULL,
    target          TEXT NOT NULL,
    hub             TEXT NOT NULL,
    phase           TEXT NOT NULL,
    summary         TEXT NOT NULL,
    version         TEXT NOT NULL,
    revision        BIGINT NOT NULL,
    ready_revision  BIGINT NOT NULL,
    removing        BOOLEAN NOT NULL,
    last_request_id TEXT NOT NULL,
    last_entry      BIGINT NOT NULL DEFAULT 0,
    last_entry_at   BIGINT NOT NULL DEFAULT 0,
    created_by      TEXT NOT NULL,
    created_at      BIGINT NOT NULL,
    changed_at      BIGINT NOT NULL
);
-- A deleted cluster keeps its history and gives up its name.
CREATE UNIQUE INDEX clusters_live_name ON clusters (org, name) WHERE phase <> 'Deleted';
CREATE INDEX clusters_by_name ON clusters (name, id);
CREATE INDEX clusters_by_phase ON clusters (org, phase);
CREATE INDEX clusters_by_hub ON clusters (hub, phase);

-- Schemas are large and shared by many requests, so snapshots are stored by content.
CREATE TABLE template_snapshots (
    hash        TEXT PRIMARY KEY,
    template    TEXT NOT NULL -- JSON
);

CREATE TABLE requests (
    id               TEXT PRIMARY KEY,
    cluster_id       TEXT NOT NULL REFERENCES clusters (id),
    org              TEXT NOT NULL REFERENCES orgs (name),
    state            TEXT NOT NULL,
    requester_id     TEXT NOT NULL,
    requester_name   TEXT NOT NULL,
    requester_email  TEXT NOT NULL,
    reason           TEXT NOT NULL,
    spec             TEXT NOT NULL, -- JSON
    template_hash    TEXT NOT NULL REFERENCES template_snapshots (hash),
    plan             TEXT NOT NULL, -- JSON
    digest           TEXT NOT NULL,
    findings         TEXT NOT NULL, -- JSON
    unchecked        TEXT NOT NULL,
    approvals_needed BIGINT NOT NULL,
    outcome          TEXT NOT NULL,
    commit_hash      TEXT NOT NULL,
    created_at       BIGINT NOT NULL,
    changed_at       BIGINT NOT NULL
);
CREATE UNIQUE INDEX requests_one_open ON requests (cluster_id) WHERE state IN ('pending', 'approved', 'awaiting-merge');
CREATE INDEX requests_by_state ON requests (org, state, created_at);
CREATE INDEX requests_by_requester ON requests (requester_id, created_at);

CREATE TABLE approvals (
    request_id  TEXT NOT NULL REFERENCES requests (id),
    user_id     TEXT NOT NULL,
    name        TEXT NOT NULL,
    email       TEXT NOT NULL,
    digest      TEXT NOT NULL,
    approved_at BIGINT NOT NULL,
    PRIMARY KEY (request_id, user_id)
);

-- A delivered request never changes, so it serves as its revision's spec, template and plan.
CREATE TABLE revisions (
    cluster_id  TEXT NOT NULL REFERENCES clusters (id),
    number      BIGINT NOT NULL,
    request_id  TEXT NOT NULL UNIQUE REFERENCES requests (id),
    PRIMARY KEY (cluster_id, number)
);

CREATE TABLE reservations (
    place       TEXT NOT NULL, -- a hub, or a target that feeds none
    api_group   TEXT NOT NULL,
    kind        TEXT NOT NULL,
    namespace   TEXT NOT NULL,
    name        TEXT NOT NULL,
    cluster_id  TEXT NOT NULL REFERENCES clusters (id),
    is_main     BOOLEAN NOT NULL,
    is_shared   BOOLEAN NOT NULL,
    PRIMARY KEY (place, api_group, kind, namespace, name, cluster_id)
);
CREATE UNIQUE INDEX reservations_exclusive ON reservations (place, api_group, kind, namespace, name) WHERE NOT is_shared;
CREATE INDEX reservations_by_cluster ON reservations (cluster_id);

-- The queue of approved requests. Claiming one moves due_at to the end of its lease.
CREATE TABLE deliveries (
    request_id  TEXT PRIMARY KEY REFERENCES requests (id),
    target      TEXT NOT NULL,
    attempts    BIGINT NOT NULL,
    lease       TEXT NOT NULL,
    due_at      BIGINT NOT NULL
);
CREATE INDEX deliveries_by_due ON deliveries (target, due_at);

-- The last seen state of each object, against which observations are deduplicated.
CREATE TABLE objects (
    cluster_id  TEXT NOT NULL REFERENCES clusters (id),
    uid         TEXT NOT NULL,
    api_group   TEXT NOT NULL,
    kind        TEXT NOT NULL,
    namespace   TEXT NOT NULL,
    name        TEXT NOT NULL,
    conditions  TEXT NOT NULL, -- JSON
    PRIMARY KEY (cluster_id, uid)
);

CREATE TABLE timeline (
    cluster_id  TEXT NOT NULL REFERENCES clusters (id),
    id          BIGINT NOT NULL,
    happened_at BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    object      TEXT NOT NULL,
    type        TEXT NOT NULL,
    status      TEXT NOT NULL,
    reason      TEXT NOT NULL,
    message     TEXT NOT NULL,
    tone        TEXT NOT NULL,
    actor       TEXT NOT NULL,
    request_id  TEXT NOT NULL,
    PRIMARY KEY (cluster_id, id)
);

CREATE TABLE audit (
    id          TEXT PRIMARY KEY,
    happened_at BIGINT NOT NULL,
    actor_id    TEXT NOT NULL,
    actor_name  TEXT NOT NULL,
    action      TEXT NOT NULL,
    org         TEXT NOT NULL,
    subject     TEXT NOT NULL, -- the name of a cluster or token
    request_id  TEXT NOT NULL,
    digest      TEXT NOT NULL
);
CREATE INDEX audit_by_org ON audit (org, happened_at);
