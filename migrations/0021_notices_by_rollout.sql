-- +goose Up
-- Each other way in which a notice can be a user's has an index, so that counting the unread ones reads only those.
CREATE INDEX notices_by_rollout ON notices (rollout_id) WHERE rollout_id > '';
