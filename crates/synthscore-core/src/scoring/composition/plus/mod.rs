//! Judges a formula as a compound of its own: a set network over its elements, each seen beside
//! its known analogues.

pub mod analogues;
pub mod catalogue;
pub mod compound;
pub(crate) mod context;
mod evidence;
pub mod features;
pub mod first;
mod host;
pub mod motifs;
pub mod odds;
mod tally;
