//! Screening: give each precursor a role and a difficulty, merge equal structures, and pick pairs.

mod assess;
mod candidates;
mod merge;
mod options;
mod pool;
mod select;
mod shortlist;
mod stock;

pub use assess::{Assessment, Candidate, Role};
pub use candidates::{Candidates, MAX_PRECURSORS};
pub use options::{Control, Exclude, Pairing, Screening, ScreeningOptions, Select};
pub use pool::{Partner, Pool, Precursor};
pub use shortlist::{Overlap, Pick, SelectionSummary, Shortlist};
