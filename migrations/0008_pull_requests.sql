-- +goose Up
ALTER TABLE requests ADD COLUMN pull_request TEXT NOT NULL DEFAULT '{}'; -- JSON
ALTER TABLE requests ADD COLUMN commit_url TEXT NOT NULL DEFAULT '';

ALTER TABLE timeline ADD COLUMN link TEXT NOT NULL DEFAULT '';

-- The commit that the hub has yet to show.
ALTER TABLE clusters ADD COLUMN transit TEXT NOT NULL DEFAULT '{}'; -- JSON
