-- +goose Up

ALTER TABLE requests ADD COLUMN rule_name TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN changes_requested BOOLEAN NOT NULL DEFAULT FALSE;

-- What a cluster counts for against quotas, with its open request.
ALTER TABLE clusters ADD COLUMN owner_id TEXT NOT NULL DEFAULT '';
ALTER TABLE clusters ADD COLUMN held_clusters BIGINT NOT NULL DEFAULT 0;
ALTER TABLE clusters ADD COLUMN held_nodes BIGINT NOT NULL DEFAULT 0;

ALTER TABLE clusters ADD COLUMN lifetime_start BIGINT;
ALTER TABLE clusters ADD COLUMN lifetime_end BIGINT;
ALTER TABLE clusters ADD COLUMN deletion_announced BIGINT;
CREATE INDEX clusters_by_expiry ON clusters (org, lifetime_end) WHERE lifetime_end IS NOT NULL;

CREATE TABLE address_ranges (
    cluster_id   TEXT NOT NULL REFERENCES clusters (id),
    prefix       TEXT NOT NULL,
    is_exclusive BOOLEAN NOT NULL,
    PRIMARY KEY (cluster_id, prefix)
);
