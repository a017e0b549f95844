//! The index of names and CAS numbers, against its source.
