//! Declares a table's columns as fields of its row's struct, which gives their names and types.

use synthscore_chem::diagnostic::{InputError, Warning};
use synthscore_core::scoring::item::Echo;

use super::flatten::{As, Columns};
use crate::jobs::intake::InputShape;

/// A type of field that is one cell of a table.
pub trait ColumnType {
    const READ: As;
}

macro_rules! column_types {
    ($($read:ident: $($field:ty),+;)+) => {
        $($(impl ColumnType for $field { const READ: As = As::$read; })+)+
    };
}

column_types! {
    Text: String, &str;
    Number: f64;
    Integer: u32, u64;
    Boolean: bool;
    List: Vec<f64>, Vec<&str>;
    Codes: Vec<Warning>;
}

impl<T: ColumnType> ColumnType for Option<T> {
    const READ: As = T::READ;
}

pub fn type_of<Row, Field: ColumnType>(_: fn(&Row) -> &Field) -> As {
    Field::READ
}

/// Adds fields of a struct as columns, so that renaming one of them fails to compile.
///
/// `columns!(table, Score: difficulty, easy)` takes each column's type from its field. A field of
/// any other type says how it is read, as in `explanation as Text`. For a struct that lies in a
/// field of the row, `columns!(table, Pair.amine => Partner: smiles)` adds `amine_smiles`.
macro_rules! columns {
    (@add $table:expr, $prefix:expr, $row:ty, $field:ident) => {{
        let read = $crate::jobs::results::type_of(|row: &$row| &row.$field);
        $table.add(read, &[concat!($prefix, stringify!($field))]);
    }};
    (@add $table:expr, $prefix:expr, $row:ty, $field:ident, $read:ident) => {{
        let _ = |row: $row| { let _ = &row.$field; };
        $table.add($crate::jobs::results::As::$read, &[concat!($prefix, stringify!($field))]);
    }};
    ($table:expr, $outer:ident . $within:ident => $row:ty: $($field:ident $(as $read:ident)?),+) => {{
        let _ = |row: $outer| { let _ = &row.$within; };
        $($crate::jobs::results::columns!(
            @add $table, concat!(stringify!($within), "."), $row, $field $(, $read)?
        );)+
    }};
    ($table:expr, $row:ty: $($field:ident $(as $read:ident)?),+) => {{
        $($crate::jobs::results::columns!(@add $table, "", $row, $field $(, $read)?);)+
    }};
}
pub(crate) use columns;

/// The columns that say which input a row answers. A table's own hold its input and its ids; for
/// JSON items, `add_input` adds the fields that do.
pub fn echo_columns(input: &InputShape, add_input: fn(&mut Columns)) -> Columns {
    let mut table = Columns::of_input(input);
    if input.columns.is_none() {
        if input.has_ids {
            columns!(table, Echo: id as Text);
        }
        add_input(&mut table);
    }
    table
}

/// Adds `error` and `error_code`, from the field `error` of a row.
pub fn add_error(table: &mut Columns) {
    struct Failed {
        error: InputError,
    }
    table.add_named(type_of(|error: &InputError| &error.detail), "error.detail", "error");
    columns!(table, Failed.error => InputError: code as Text);
}
