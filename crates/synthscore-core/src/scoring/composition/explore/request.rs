//! What the requests of both searches share.

use synthscore_chem::{
    diagnostic::{InputCode, InputError},
    element::Element,
};

/// The most compositions that one request scores.
pub const MAX_SCORED: usize = 21_000;
/// Enough for every ratio of a binary system.
pub const DEFAULT_LIMIT: usize = 300;

/// The text is one element, so its case cannot be misread.
pub fn element(symbol: &str) -> Result<Element, InputError> {
    let symbol = symbol.trim();
    Element::all().find(|element| element.symbol().eq_ignore_ascii_case(symbol)).ok_or_else(|| {
        let detail = format!("'{symbol:.20}' is not the symbol of an element from H to Pu.");
        InputError::new(InputCode::UnsupportedElement, detail)
    })
}
