-- +goose Up
-- code is a digest, and state a saved playground, gzipped.
CREATE TABLE shares (
    code    TEXT PRIMARY KEY,
    learner TEXT NOT NULL,
    expires BIGINT NOT NULL,
    state   BLOB NOT NULL
);
CREATE INDEX shares_by_learner ON shares (learner);
CREATE INDEX shares_by_expiry ON shares (expires);
