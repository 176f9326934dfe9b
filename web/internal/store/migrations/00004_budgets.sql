-- +goose Up
-- arrived is the time of a learner's first save, and seen that of their last visit.
-- address is a digest of the network address that they arrived from. It is emptied once they are not a newcomer.
CREATE TABLE learners (
    learner TEXT PRIMARY KEY,
    arrived BIGINT NOT NULL,
    seen    BIGINT NOT NULL,
    address TEXT NOT NULL
);
CREATE INDEX learners_by_arrival ON learners (arrived);
INSERT INTO learners SELECT learner, 0, max(saved), '' FROM lessons GROUP BY learner;

-- When the learner last changed something in each lesson, or 0 if they have only looked at it. This is not a column of
-- lessons, because SQLite reads through a row's whole state to reach a column that follows it.
CREATE TABLE changes (
    learner TEXT NOT NULL,
    lesson  TEXT NOT NULL,
    changed BIGINT NOT NULL,
    PRIMARY KEY (learner, lesson)
);
INSERT INTO changes SELECT learner, lesson, CASE WHEN saved > 0 THEN saved ELSE 1 END FROM lessons;

-- Where two versions of a lesson both hold work, the later one is in lessons, and the earlier one is here.
CREATE TABLE copies (
    id      TEXT PRIMARY KEY,
    learner TEXT NOT NULL,
    lesson  TEXT NOT NULL,
    step    TEXT NOT NULL,
    changed BIGINT NOT NULL,
    state   BLOB NOT NULL
);
CREATE INDEX copies_by_learner ON copies (learner);

-- The browsers whose progress has been erased, by a second digest of their tokens.
CREATE TABLE erasures (
    browser TEXT PRIMARY KEY,
    erased  BIGINT NOT NULL
);
