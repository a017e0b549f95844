//! Names and CAS numbers in place of structures.
