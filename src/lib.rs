//! Scores whether compositions and molecules can be made, and screens pairs for porous cages.

pub mod api;
pub mod cage;
pub mod chem;
pub mod cli;
pub mod client;
pub mod diagnostic;
pub mod jobs;
pub mod ml;
pub mod scoring;
pub mod settings;
pub mod tables;
pub mod train;
