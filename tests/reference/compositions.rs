//! compositions
