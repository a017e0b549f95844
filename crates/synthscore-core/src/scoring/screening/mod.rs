//! Screening: give each precursor a role and a difficulty, merge equal structures, and pick pairs.

mod assess;
mod merge;
mod options;
mod select;
mod shortlist;

pub use assess::{Assessment, Candidate, Role};
pub use merge::{Pool, Precursor};
pub use options::{Control, Exclude, Pairing, Screening, ScreeningOptions, Select};
pub use shortlist::{Overlap, Partner, Pick, SelectionSummary, Shortlist};
