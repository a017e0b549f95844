//! Fitting and measuring the composition models.
