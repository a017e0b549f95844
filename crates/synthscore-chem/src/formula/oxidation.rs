//! Oxidation states inside a formula, as in `Fe(III)Cl3` and `Fe^3+^2O3`.

use crate::element::Element;

pub const NUMERALS: &[&str] = &["I", "II", "III", "IV", "V", "VI", "VII", "VIII"];
/// Where `(I)` and `(V)` are oxidation states. After other elements they are iodine and vanadium.
const MONOVALENT: &[&str] = &["Ag", "Au", "Cu", "Ga", "Hg", "In", "K", "Li", "Na", "Ni", "Tl"];
const PENTAVALENT: &[&str] =
    &["As", "Bi", "Cr", "Ir", "Mn", "Mo", "Nb", "Np", "P", "Re", "Ru", "Sb", "Ta", "U", "V", "W"];

/// The state that `rest`, the text after `element`, starts with, and what follows it.
#[inline]
pub fn split(element: Element, rest: &str) -> Option<(&str, &str)> {
    let rest = rest.trim_start();
    let close = match rest.as_bytes() {
        [b'(', b'I' | b'V' | b'+' | b'1'..=b'8', ..] => ')',
        [b'^', ..] => '^',
        _ => return None,
    };
    rest[1..].split_once(close).filter(|&(state, _)| match state {
        "I" if close == ')' => MONOVALENT.contains(&element.symbol()),
        "V" if close == ')' => PENTAVALENT.contains(&element.symbol()),
        _ => NUMERALS.contains(&state) || state.trim_matches(char::is_numeric) == "+",
    })
}
