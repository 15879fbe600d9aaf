-- +goose Up
-- How far a cluster's last commit has come through Flux or Argo CD, and whether Slipway still asks them about it.
ALTER TABLE clusters ADD COLUMN commit_progress TEXT NOT NULL DEFAULT '{}'; -- JSON
ALTER TABLE clusters ADD COLUMN commit_followed BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX clusters_with_followed_commit ON clusters (hub) WHERE commit_followed;
