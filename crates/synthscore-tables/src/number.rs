//! Numbers in a user's cells.

/// Reads a finite number. A comma is a decimal comma, never a thousands separator.
pub fn parse_number(text: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.parse().or_else(|_| text.replace(',', ".").replace('−', "-").parse());
    number.ok().filter(|number: &f64| number.is_finite())
}
