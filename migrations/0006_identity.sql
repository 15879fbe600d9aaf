-- +goose Up
ALTER TABLE users ADD COLUMN email_verified BOOLEAN NOT NULL DEFAULT FALSE;

-- Users whom the identity provider can be asked about again.
CREATE TABLE renewals (
    user_id      TEXT PRIMARY KEY REFERENCES users (id),
    sealed_token TEXT NOT NULL, -- the refresh token, encrypted; empty once the provider has refused it
    confirmed_at BIGINT NOT NULL,
    asked_at     BIGINT NOT NULL,
    fault        TEXT NOT NULL -- why the last question had no answer
);
