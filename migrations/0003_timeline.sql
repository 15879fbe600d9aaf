-- +goose Up
ALTER TABLE clusters ADD COLUMN progress TEXT NOT NULL DEFAULT '{}'; -- JSON
-- The id and time of the last entry that pruning has passed.
ALTER TABLE clusters ADD COLUMN pruned_entry BIGINT NOT NULL DEFAULT 0;
ALTER TABLE clusters ADD COLUMN pruned_entry_at BIGINT NOT NULL DEFAULT 0;

ALTER TABLE timeline ADD COLUMN occurrences BIGINT NOT NULL DEFAULT 0;
CREATE INDEX timeline_by_lane ON timeline (cluster_id, kind, object, type, id);

-- How far each Warning Event on a hub has been counted.
CREATE TABLE warnings (
    cluster_id  TEXT NOT NULL REFERENCES clusters (id),
    uid         TEXT NOT NULL,
    occurrences BIGINT NOT NULL,
    PRIMARY KEY (cluster_id, uid)
);

-- How long a template's latest creates, updates and deletes took.
CREATE TABLE durations (
    template    TEXT NOT NULL,
    phase       TEXT NOT NULL,
    began_at    BIGINT NOT NULL,
    ended_at    BIGINT NOT NULL
);
CREATE INDEX durations_by_template ON durations (template, phase, ended_at);

-- Renewed while a hub is watched, so that even a killed process leaves a record of when it stopped.
CREATE TABLE watches (
    hub           TEXT PRIMARY KEY,
    watched_until BIGINT NOT NULL
);

CREATE TABLE gaps (
    hub         TEXT NOT NULL,
    began_at    BIGINT NOT NULL,
    ended_at    BIGINT NOT NULL,
    cause       TEXT NOT NULL
);
CREATE INDEX gaps_by_hub ON gaps (hub, ended_at);
