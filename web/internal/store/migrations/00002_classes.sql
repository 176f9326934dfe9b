-- +goose Up
-- Each state is JSON: see package class.
CREATE TABLE classes (
    id    TEXT PRIMARY KEY,
    state TEXT NOT NULL
);

CREATE TABLE members (
    class   TEXT NOT NULL,
    learner TEXT NOT NULL,
    state   TEXT NOT NULL,
    PRIMARY KEY (class, learner)
);
CREATE INDEX members_by_learner ON members (learner);
