-- +goose Up
CREATE TABLE rollouts (
    id                  TEXT PRIMARY KEY,
    state               TEXT NOT NULL,
    requester_id        TEXT NOT NULL,
    requester_name      TEXT NOT NULL,
    requester_email     TEXT NOT NULL,
    reason              TEXT NOT NULL,
    change              TEXT NOT NULL, -- JSON
    pace                TEXT NOT NULL, -- JSON
    digest              TEXT NOT NULL,
    approvals           TEXT NOT NULL, -- JSON
    wave                BIGINT NOT NULL,
    accepted_failures   BIGINT NOT NULL,
    outcome             TEXT NOT NULL,
    window_override     TEXT NOT NULL,
    created_at          BIGINT NOT NULL,
    changed_at          BIGINT NOT NULL
);
CREATE INDEX rollouts_by_state ON rollouts (state, created_at);

CREATE TABLE rollout_members (
    rollout_id  TEXT NOT NULL REFERENCES rollouts (id),
    cluster_id  TEXT NOT NULL REFERENCES clusters (id),
    org         TEXT NOT NULL,
    name        TEXT NOT NULL,
    wave        BIGINT NOT NULL,
    state       TEXT NOT NULL,
    note        TEXT NOT NULL,
    request_id  TEXT NOT NULL,
    since       BIGINT NOT NULL,
    review      TEXT NOT NULL, -- JSON
    PRIMARY KEY (rollout_id, cluster_id)
);
CREATE INDEX rollout_members_by_org ON rollout_members (rollout_id, org, state);

-- Apart from the members, which are read for every page.
CREATE TABLE rollout_plans (
    rollout_id      TEXT NOT NULL REFERENCES rollouts (id),
    cluster_id      TEXT NOT NULL REFERENCES clusters (id),
    spec            TEXT NOT NULL, -- JSON
    plan            TEXT NOT NULL, -- JSON
    findings        TEXT NOT NULL, -- JSON
    template_hash   TEXT NOT NULL REFERENCES template_snapshots (hash),
    PRIMARY KEY (rollout_id, cluster_id)
);

-- What the preview showed of each org's clusters together.
CREATE TABLE rollout_costs (
    rollout_id  TEXT NOT NULL REFERENCES rollouts (id),
    org         TEXT NOT NULL,
    cost        TEXT NOT NULL, -- JSON
    PRIMARY KEY (rollout_id, org)
);

ALTER TABLE requests ADD COLUMN rollout_id TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN held_until BIGINT;
ALTER TABLE requests ADD COLUMN window_override TEXT NOT NULL DEFAULT '';
ALTER TABLE notices ADD COLUMN rollout_id TEXT NOT NULL DEFAULT '';
ALTER TABLE clusters ADD COLUMN owner_name TEXT NOT NULL DEFAULT '';
