-- +goose Up

-- Where a cluster answers, and the name of the Secret that holds its kubeconfig.
ALTER TABLE clusters ADD COLUMN entrances TEXT NOT NULL DEFAULT 'null'; -- JSON

-- A discovered cluster has revision 0, and no template or target, until it is adopted.
ALTER TABLE clusters ADD COLUMN discovered BOOLEAN NOT NULL DEFAULT FALSE;
