-- +goose Up
-- Pull requests that were closed without a merge, and that someone may reopen.
CREATE TABLE closed_pull_requests (
    request_id TEXT NOT NULL REFERENCES requests (id),
    branch     TEXT NOT NULL,
    number     BIGINT NOT NULL,
    url        TEXT NOT NULL,
    target     TEXT NOT NULL,
    closed_at  BIGINT NOT NULL,
    PRIMARY KEY (request_id, branch)
);
