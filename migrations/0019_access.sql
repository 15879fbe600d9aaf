-- +goose Up
-- A user's service account on a cluster. It holds no token.
CREATE TABLE cluster_accounts (
    cluster_id      TEXT NOT NULL,
    entrance        TEXT NOT NULL,
    user_id         TEXT NOT NULL REFERENCES users (id),
    org             TEXT NOT NULL,
    name            TEXT NOT NULL,
    admin_secret    TEXT NOT NULL, -- JSON: where the hub keeps the admin kubeconfig
    cluster_roles   TEXT NOT NULL, -- JSON: all that may be bound
    expires_at      BIGINT NOT NULL,
    fault           TEXT NOT NULL,
    leased_until    BIGINT NOT NULL,
    PRIMARY KEY (cluster_id, entrance, user_id)
);

CREATE TABLE access_revocations (
    cluster_id  TEXT NOT NULL,
    user_id     TEXT NOT NULL REFERENCES users (id),
    revoked_by  TEXT NOT NULL,
    PRIMARY KEY (cluster_id, user_id)
);

CREATE TABLE access_requests (
    id              TEXT PRIMARY KEY,
    org             TEXT NOT NULL,
    cluster_id      TEXT NOT NULL,
    cluster         TEXT NOT NULL,
    requester_id    TEXT NOT NULL REFERENCES users (id),
    requester_name  TEXT NOT NULL,
    cluster_role    TEXT NOT NULL,
    duration        BIGINT NOT NULL, -- nanoseconds
    reason          TEXT NOT NULL,
    state           TEXT NOT NULL,
    approvals       TEXT NOT NULL, -- JSON
    created_at      BIGINT NOT NULL,
    -- When it lapses or, once it is approved, when the access ends.
    ends_at         BIGINT NOT NULL
);
CREATE INDEX access_requests_by_end ON access_requests (ends_at);

-- Encrypted. The identity provider asks for it at sign-out.
ALTER TABLE grants ADD COLUMN id_token TEXT NOT NULL DEFAULT '';
