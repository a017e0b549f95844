-- The name of the API key that submitted the job. A job without one is open to every key.
ALTER TABLE job ADD COLUMN owner TEXT;
CREATE INDEX job_backlog ON job (owner) WHERE active;

-- A deleted job is gone for users at once. Its rows are then removed a few at a time, this one
-- last, so that a deletion that was cut short can be found and finished.
ALTER TABLE job ADD COLUMN deleted BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX job_deleted ON job (id) WHERE deleted;

-- The processes that took up an interrupted step. One that stops in good order removes its rows,
-- so those that remain tell how often the step was running when its process died.
CREATE TABLE job_attempt (
    job TEXT NOT NULL REFERENCES job (id) ON DELETE CASCADE,
    stage TEXT NOT NULL,
    number BIGINT NOT NULL,
    process TEXT NOT NULL,
    -- How much a death at this point would speak against the step.
    weight BIGINT NOT NULL,
    PRIMARY KEY (job, stage, number, process)
);
