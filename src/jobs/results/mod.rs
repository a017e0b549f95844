//! Result rows as tables: which columns a row has, and how they are written as a file.

mod columns;
mod export;
mod flatten;

pub(crate) use columns::columns;
pub use columns::{ColumnType, add_error, echo_columns, type_of};
pub use export::{Exporter, Format, text};
pub use flatten::{As, Columns};
