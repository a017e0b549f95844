//! The structure in an SDF record, as SMILES.
