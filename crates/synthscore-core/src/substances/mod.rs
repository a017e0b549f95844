//! The built-in index of substances: their names, CAS numbers and structures.
