-- +goose Up
-- A learner is the SHA-256 of the token in their first browser. Times are Unix milliseconds.

-- state is gzipped JSON, which carries a format version of its own.
CREATE TABLE lessons (
    learner TEXT NOT NULL,
    lesson  TEXT NOT NULL,
    step    TEXT NOT NULL,
    saved   BIGINT NOT NULL,
    state   BLOB NOT NULL,
    PRIMARY KEY (learner, lesson)
);

CREATE TABLE steps (
    learner  TEXT NOT NULL,
    lesson   TEXT NOT NULL,
    step     TEXT NOT NULL,
    finished BOOLEAN NOT NULL,
    missed   BOOLEAN NOT NULL,
    PRIMARY KEY (learner, lesson, step)
);

CREATE TABLE reviews (
    learner  TEXT NOT NULL,
    lesson   TEXT NOT NULL,
    question TEXT NOT NULL,
    knew     BOOLEAN NOT NULL,
    answered BIGINT NOT NULL,
    PRIMARY KEY (learner, lesson, question)
);

-- Further browsers, by the SHA-256 of their tokens.
CREATE TABLE browsers (
    token   TEXT PRIMARY KEY,
    learner TEXT NOT NULL
);
CREATE INDEX browsers_by_learner ON browsers (learner);

-- Private links, by the SHA-256 of their codes.
CREATE TABLE links (
    learner TEXT PRIMARY KEY,
    code    TEXT NOT NULL UNIQUE,
    expires BIGINT NOT NULL
);

-- States that could not be opened, kept in case a later release can.
CREATE TABLE unreadable (
    learner TEXT NOT NULL,
    lesson  TEXT NOT NULL,
    saved   BIGINT NOT NULL,
    state   BLOB NOT NULL
);
