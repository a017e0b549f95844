//! Scores whether compositions and molecules can be made, and screens pairs for porous cages.

pub mod api;
pub mod backend;
pub mod cli;
pub mod client;
pub mod jobs;
pub mod labels;
mod parallel;
pub mod settings;
pub mod store;
