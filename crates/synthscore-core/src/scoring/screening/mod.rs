//! Screening: give each precursor a role and a difficulty, merge equal structures, and pick pairs.
//!
//! [`Screening::run`] does it all in memory. A job takes the same steps, and stores what lies between.

mod assess;
mod bottles;
mod candidates;
mod goal;
mod merge;
mod options;
mod pool;
mod rows;
mod run;
mod select;
mod shortlist;
mod stock;
mod summary;
mod weigh_out;

pub use assess::{Assessment, Candidate, Role};
pub use bottles::Bottles;
pub use candidates::{Candidates, MAX_PRECURSORS};
pub use goal::{Found, Goal, Round, Target, Trial};
pub use options::{Control, Exclude, Pairing, Screening, ScreeningOptions, Select};
pub use pool::{Partner, Pool, Precursor};
pub use rows::{Merged, OrderRow, RankedPair, Rows, joined};
pub use run::Screened;
pub use shortlist::{Overlap, Pick, SelectionSummary, Shortlist};
pub use summary::{ScreeningSummary, SelectionOutcome};
pub use weigh_out::{Base, DEFAULT_MILLIMOLES, Portion, WeighOut, check_millimoles, weigh_out};

fn to_json(row: &impl serde::Serialize) -> String {
    let mut json = Vec::with_capacity(512);
    serde_json::to_writer(&mut json, row).expect("our rows have only string keys");
    String::from_utf8(json).expect("JSON is text")
}
