//! Molecules from SMILES.
