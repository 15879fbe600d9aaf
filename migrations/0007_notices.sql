-- +goose Up
-- Notices count per org, in writes that take turns, so that a cursor never passes one that has yet to commit.
ALTER TABLE orgs ADD COLUMN last_notice BIGINT NOT NULL DEFAULT 0;
ALTER TABLE users ADD COLUMN notices_read_at BIGINT NOT NULL DEFAULT 0;

CREATE TABLE notices (
    org         TEXT NOT NULL REFERENCES orgs (name),
    number      BIGINT NOT NULL,
    happened_at BIGINT NOT NULL,
    event       TEXT NOT NULL,
    cluster     TEXT NOT NULL,
    request_id  TEXT NOT NULL,
    owner_id    TEXT NOT NULL, -- whose request or cluster it is about
    headline    TEXT NOT NULL,
    detail      TEXT NOT NULL,
    PRIMARY KEY (org, number)
);
CREATE INDEX notices_by_time ON notices (happened_at);

-- How far each receiver has got through each org's notices. Claiming one moves due_at to the end of its lease.
CREATE TABLE notice_cursors (
    receiver    TEXT NOT NULL,
    org         TEXT NOT NULL,
    sent        BIGINT NOT NULL,
    attempts    BIGINT NOT NULL,
    due_at      BIGINT NOT NULL,
    fault       TEXT NOT NULL,
    PRIMARY KEY (receiver, org)
);
