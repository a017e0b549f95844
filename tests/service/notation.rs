//! Formulas and structure files as people write them.
