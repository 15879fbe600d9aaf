-- +goose Up
-- A row to lock, so that one replica at a time claims a target's deliveries.
CREATE TABLE targets (
    name        TEXT PRIMARY KEY
);
INSERT INTO targets (name) SELECT DISTINCT target FROM deliveries;

-- The replica that records what happens on each hub.
CREATE TABLE recorders (
    hub         TEXT PRIMARY KEY,
    term        TEXT NOT NULL,
    writes      BIGINT NOT NULL, -- how many the term has committed
    lapses_at   BIGINT NOT NULL
);

-- A refresh token may work only once, so one replica at a time uses it.
ALTER TABLE renewals ADD COLUMN claimed_until BIGINT NOT NULL DEFAULT 0;
