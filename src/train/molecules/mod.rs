//! Fitting and measuring the molecule models.
