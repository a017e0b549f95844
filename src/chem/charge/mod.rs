//! Charge balance.
