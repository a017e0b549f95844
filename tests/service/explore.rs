//! Exploring a chemical system, substitutions and the hull.
