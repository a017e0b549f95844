//! Users' files in and out: the one reader and the one writer for uploads and the command line.

mod calendar;
mod cell;
pub mod json;
pub mod labelled;
mod number;
mod read;
mod row;
mod write;

pub use cell::{Cell, Kind, Kinds};
pub use json::Text;
pub use number::{is_missing, parse_number};
pub use read::{
    FileFormat, Identifier, Layout, ReadOptions, Subject, TableReader, pack, sheet_names,
};
pub use row::{Cells, Row};
pub use write::{Column, TableFormat, TableWriter, is_results_sheet};
