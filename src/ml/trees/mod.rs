//! Forests and boosted trees.
