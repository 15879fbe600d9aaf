-- +goose Up
-- Whether the target may hold some of a request's plan, and a decision not to deliver it that waits for the target.
ALTER TABLE requests ADD COLUMN attempted BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE requests ADD COLUMN stop TEXT NOT NULL DEFAULT '{}'; -- JSON
UPDATE requests SET attempted = TRUE
    WHERE id IN (SELECT request_id FROM deliveries WHERE attempts > 0)
    OR state = 'failed' AND outcome LIKE '%Already written, and left on the hub%';
UPDATE requests SET stop = '{"to":"withdrawn"}'
    WHERE state IN ('approved', 'awaiting-merge') AND pull_request LIKE '%"withdrawnBy":%';

-- The main object that Slipway made or adopted. One with another UID is not written to.
ALTER TABLE clusters ADD COLUMN uid TEXT NOT NULL DEFAULT '';
UPDATE clusters SET uid = COALESCE((
    SELECT MAX(o.uid) FROM objects o JOIN reservations r USING (cluster_id, api_group, kind, namespace, name)
    WHERE r.is_main AND cluster_id = clusters.id), '')
    WHERE revision > 0;
ALTER TABLE clusters ADD COLUMN partly_written BOOLEAN NOT NULL DEFAULT FALSE;

-- Clusters whose nodes were counted by older rules. Slipway counts them again in the background.
CREATE TABLE recounts (
    cluster_id  TEXT PRIMARY KEY REFERENCES clusters (id)
);
INSERT INTO recounts (cluster_id) SELECT id FROM clusters WHERE phase <> 'Deleted' AND (revision > 0 OR NOT discovered);

-- Whether the last attempt at a delivery met a fault, which the outcome then names.
ALTER TABLE requests ADD COLUMN held_up BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE requests SET held_up = TRUE
    WHERE state IN ('approved', 'awaiting-merge') AND outcome LIKE 'Not delivered yet, and Slipway keeps trying: %';

-- A plan says that it is for a Git target. Within a JSON string the quotes would be escaped, so only the key matches.
UPDATE requests SET plan = '{"inGit":true,' || SUBSTR(plan, 2) WHERE plan LIKE '%"files":[%';
