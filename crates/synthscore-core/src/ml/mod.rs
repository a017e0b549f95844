//! Learning machinery that knows no chemistry.

pub mod artifact;
pub mod card;
pub mod network;
pub mod trees;
