//! Users' files in and out: the one reader and the one writer for uploads and the command line.

mod json;
pub mod labelled;
mod number;
mod read;
mod row;
mod write;

pub use json::Text;
pub use number::parse_number;
pub use read::{FileFormat, Layout, ReadOptions, Subject, TableReader};
pub use row::{Cells, Row};
pub use write::{Cell, Column, Kind, TableFormat, TableWriter};
