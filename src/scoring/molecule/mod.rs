//! Scoring organic molecules.
