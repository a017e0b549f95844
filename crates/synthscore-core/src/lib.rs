//! The models, and all that is done with them: scoring, screening and training.
//!
//! Everything here is synchronous, and knows nothing of HTTP, the job store or the command line.
//!
//! | Module | Job |
//! |---|---|
//! | [`models`] | The table of every kind of model, and the loading of their files |
//! | [`train`] | Fitting models, and measuring them on held-out rows |
//! | [`scoring`] | The one function behind each endpoint, job and command |
//! | [`recipe`] | Which precursors to weigh for a target, and how to fire them |
//! | [`ml`] | Networks, trees and model files, with no chemistry in them |
//!
//! ```
//! use synthscore_core::scoring::{
//!     registry::Registry,
//!     scorer::{ScoreOptions, Scorer},
//! };
//! use synthscore_tables::Subject;
//!
//! // The built-in models, and any that are installed in the folder.
//! let registry = Registry::load("no-models-of-our-own".as_ref())?;
//! let scorer = Scorer::new(&registry, Subject::Formula, &ScoreOptions::default())?;
//! assert!(scorer.score_one("LiFePO4")?.passes());
//! assert!(!scorer.score_one("Li7Cl2")?.passes());
//! # anyhow::Ok(())
//! ```

pub mod ml;
pub mod models;
pub mod recipe;
pub mod scoring;
pub mod substances;
pub mod train;
