-- +goose Up
-- Terminals that wait for someone to confirm their code in a browser.
CREATE TABLE logins (
    secret_hash TEXT PRIMARY KEY,
    code_hash   TEXT NOT NULL UNIQUE,
    machine     TEXT NOT NULL,
    user_id     TEXT NOT NULL, -- empty until it is confirmed
    expires_at  BIGINT NOT NULL
);
CREATE INDEX logins_by_expiry ON logins (expires_at);

-- Calls that have had their effect. No reply is kept, so no secret is.
CREATE TABLE idempotency_keys (
    user_id     TEXT NOT NULL,
    key_hash    TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    attempt     TEXT NOT NULL,
    org         TEXT NOT NULL,
    subject     TEXT NOT NULL,
    request_id  TEXT NOT NULL,
    expires_at  BIGINT NOT NULL,
    PRIMARY KEY (user_id, key_hash)
);
CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (expires_at);
