//! cages
