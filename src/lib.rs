//! Scores whether compositions and molecules can be made, and screens pairs for porous cages.

pub mod cage;
pub mod chem;
pub mod diagnostic;
pub mod ml;
pub mod scoring;
pub mod tables;
pub mod train;
