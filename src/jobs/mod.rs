//! Durable jobs on a worker pool.
//!
//! [`submission`] accepts a job, [`workers`] run its steps, and [`listing`] reads its rows back. All
//! three know a job only through its entry in [`kinds`]. The async calls here are light. Reading
//! input, scoring and writing files run on blocking threads, which reach the store through `wait`.

mod context;
mod derived;
pub mod direct;
mod error;
pub mod housekeeping;
pub mod intake;
pub mod job;
pub mod kinds;
pub mod lines;
pub mod listing;
pub mod models;
mod queue;
pub mod record;
pub mod results;
mod spec;
mod store;
pub mod submission;
pub mod tasks;
pub mod webhook;
pub mod workers;

pub use error::JobError;
pub use store::{CageFilter, CageOrder, JobStore};
