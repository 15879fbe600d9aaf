-- +goose Up
-- A cluster's labels and machines, for lists and budgets. Slipway fills them in for existing clusters in the background.
ALTER TABLE clusters ADD COLUMN profile TEXT NOT NULL DEFAULT '{}'; -- JSON
INSERT INTO recounts (cluster_id) SELECT id FROM clusters
    WHERE phase <> 'Deleted' AND (revision > 0 OR NOT discovered) AND id NOT IN (SELECT cluster_id FROM recounts);
