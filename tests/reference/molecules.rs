//! molecules
