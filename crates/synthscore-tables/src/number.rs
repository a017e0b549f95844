//! Numbers in a user's cells.

/// Reads a finite number. A comma is a decimal comma, never a thousands separator.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse());
    number.ok().filter(|number: &f64| number.is_finite())
}

/// Whether a cell is blank, or holds one of the marks that people and programs write for no value.
pub fn is_missing(cell: &str) -> bool {
    const MARKS: &[&str] =
        &["", "na", "nan", "nd", "nil", "none", "null", "missing", "unknown", "tbd", "poa"];
    let letters = || cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    MARKS.iter().any(|mark| letters().eq(mark.chars()))
}
