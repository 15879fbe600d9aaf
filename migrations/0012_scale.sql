-- +goose Up
-- Counts up across the fleet with each save of a cluster, so that a reader can ask for what has changed.
ALTER TABLE clusters ADD COLUMN change_number BIGINT NOT NULL DEFAULT 1;
CREATE INDEX clusters_by_change ON clusters (change_number);

DROP INDEX clusters_by_name;
CREATE INDEX clusters_by_name ON clusters (org, name);
DROP INDEX clusters_by_phase;
CREATE INDEX clusters_by_usage ON clusters (org, owner_id, phase, id, held_clusters, held_nodes);

CREATE INDEX reservations_by_name ON reservations (place, api_group, kind, name);
CREATE INDEX reservations_by_namespace ON reservations (place, namespace);

CREATE INDEX requests_by_org ON requests (org, created_at, id);
DROP INDEX audit_by_org;
CREATE INDEX audit_by_org ON audit (org, id);
CREATE INDEX notices_by_owner ON notices (owner_id, happened_at);
CREATE INDEX notices_by_request ON notices (request_id);
