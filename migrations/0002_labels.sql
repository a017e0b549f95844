-- Molecules waiting to be labelled.
CREATE TABLE pool (
    -- A UUIDv7, so ids sort by age.
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    molecules BIGINT NOT NULL,
    created_at TEXT NOT NULL
);

CREATE TABLE pool_molecule (
    pool TEXT NOT NULL REFERENCES pool (id) ON DELETE CASCADE,
    -- Canonical.
    smiles TEXT NOT NULL,
    PRIMARY KEY (pool, smiles)
);
CREATE INDEX pool_molecule_smiles ON pool_molecule (smiles);

-- One answer for each labeller and structure. It belongs to no pool, so it outlives them all.
CREATE TABLE label (
    -- The labeller's name in lower case.
    person TEXT NOT NULL,
    smiles TEXT NOT NULL,
    -- A UUIDv7, so ids sort by age.
    id TEXT NOT NULL UNIQUE,
    -- The name as it was typed.
    labeller TEXT NOT NULL,
    answer TEXT NOT NULL,
    created_at TEXT NOT NULL,
    PRIMARY KEY (person, smiles)
);
