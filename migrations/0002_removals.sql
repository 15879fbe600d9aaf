-- +goose Up
-- What a delivered delete has left on the hub.
CREATE TABLE removals (
    cluster_id  TEXT PRIMARY KEY REFERENCES clusters (id),
    leftovers   TEXT NOT NULL,
    finished_by TEXT NOT NULL,
    trouble     TEXT NOT NULL
);
