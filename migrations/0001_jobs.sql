-- Every migration runs on SQLite and on PostgreSQL, so types are spelt as both accept them.
-- Names are singular because apalis owns a table called Jobs.
CREATE TABLE job (
    -- A UUIDv7, so ids sort by age.
    id TEXT PRIMARY KEY,
    active BOOLEAN NOT NULL,
    idempotency_key TEXT UNIQUE,
    -- A hash of the input and the options, to tell a repeated request from a different one.
    fingerprint TEXT NOT NULL,
    -- JSON: status, progress and summary.
    record TEXT NOT NULL
);
CREATE INDEX job_active ON job (id) WHERE active;

-- JSON: options and pinned models. Apart from job, whose rows are rewritten at every step.
CREATE TABLE job_spec (
    job TEXT PRIMARY KEY REFERENCES job (id) ON DELETE CASCADE,
    spec TEXT NOT NULL
);

-- The steps that have been committed, so that a repeated task changes nothing.
CREATE TABLE job_step (
    job TEXT NOT NULL REFERENCES job (id) ON DELETE CASCADE,
    stage TEXT NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (job, stage, number)
);

-- Lines of text in an LZ4 block. There is no foreign key: input is written before its job,
-- and deleted after it, a few chunks at a time.
CREATE TABLE job_chunk (
    job TEXT NOT NULL,
    part TEXT NOT NULL,
    number BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (job, part, number)
);

CREATE TABLE job_cage (
    job TEXT NOT NULL REFERENCES job (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    -- Bit n is set if selection n of a screening holds the pair.
    selections BIGINT NOT NULL,
    label TEXT,
    cavity DOUBLE PRECISION,
    -- JSON: what to build, the result row without its cage, and the cage or its error.
    request TEXT NOT NULL,
    pair TEXT NOT NULL,
    outcome TEXT,
    PRIMARY KEY (job, number)
);

-- On PostgreSQL, every model file that a job may be pinned to, and the one that each installed
-- id names now. On SQLite, installed models are files beside the database.
CREATE TABLE model_file (
    sha256 TEXT PRIMARY KEY,
    file BYTEA NOT NULL
);
CREATE TABLE model (
    id TEXT PRIMARY KEY,
    sha256 TEXT NOT NULL REFERENCES model_file (sha256)
);

CREATE TABLE secret (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
