//! Scoring inorganic compositions.
