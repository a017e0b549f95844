//! The elements that the composition models cover.
