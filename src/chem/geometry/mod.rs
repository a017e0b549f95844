//! Molecules in three dimensions: embedding and force-field terms.
