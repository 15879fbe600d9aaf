-- +goose Up

-- Where a cluster answers, and the name of the Secret that holds its kubeconfig.
ALTER TABLE clusters ADD COLUMN entrances TEXT NOT NULL DEFAULT 'null'; -- JSON
