//! Formulas that are valid as typed, and yet are more often a slip for another.

use crate::composition::Composition;
use crate::diagnostic::Warning;
use crate::element::Element;

/// Short names of materials that spell another compound, which may be meant in earnest.
const ACRONYMS: &[&str] = &["BCO", "BFO", "BSO", "BVO", "CFO", "NCO", "NFO", "SFO", "YSO", "YVO"];

/// The symbol that `length` letters from `at` spell, in any case.
pub fn symbol(bytes: &[u8], at: usize, length: usize) -> Option<&'static str> {
    let element = match *bytes.get(at..at + length)? {
        [first] => Element::from_letters(&[first.to_ascii_uppercase()]),
        [first, second] => {
            Element::from_letters(&[first.to_ascii_uppercase(), second.to_ascii_lowercase()])
        }
        _ => None,
    };
    element.map(Element::symbol)
}

/// The symbol that the D or T at `at` may be half of, as in `TIO2` and `CDS`, but not `CD4`.
pub fn capitalised_symbol(text: &str, at: usize) -> Option<&'static str> {
    let bytes = text.as_bytes();
    if bytes.iter().any(u8::is_ascii_lowercase) {
        return None;
    }
    let is_hydride = matches!(bytes[at + 1..], [b'3' | b'4', ..]) || bytes[at + 1..] == *b"2";
    symbol(bytes, at, 2).or_else(|| symbol(bytes, at.checked_sub(1)?, 2).filter(|_| !is_hydride))
}

/// A warning for a formula that is valid as typed but is more often a slip for another.
#[inline]
pub fn hint(text: &str, composition: &Composition) -> Option<Warning> {
    let has = |symbol| composition.amounts().iter().any(|(element, _)| element.symbol() == symbol);
    let bytes = text.as_bytes();
    let detail = match bytes {
        [.., b'a'..=b'z', b'2' | b'3', b'0', b'3'..=b'5'] if !has("O") => {
            "the last amount has a zero where the letter O may be meant".into()
        }
        [.., b'P', b'o', b'4'] => "Po is polonium: phosphate is PO4".into(),
        [b'K', b'A', b'c']
        | [_, b'a' | b'i' | b'r', b'A', b'c']
        | [_, b'a' | b'r', b'A', b'c', b'2'] => {
            "Ac was read as actinium: write acetate as OAc".into()
        }
        _ if bytes.iter().any(u8::is_ascii_lowercase) => return None,
        _ if ACRONYMS.contains(&text) => {
            format!("{text} was read as element symbols: write the formula that it is short for")
        }
        [b'C', b'O', b'2' | b'3', b'O', b'3' | b'4'] => {
            "CO is carbon and oxygen: cobalt is Co".into()
        }
        // Hydrides and cyanides have S, I and N side by side in earnest.
        _ if has("H") || has("C") && has("N") => return None,
        _ => {
            let slips = [b"BI", b"CU", b"IN", b"NB", b"NI", b"PB", b"SB", b"SI", b"SN"];
            let at = bytes.windows(2).position(|pair| slips.iter().any(|slip| pair == *slip))?;
            let (typed, meant) = (&text[at..at + 2], symbol(bytes, at, 2)?);
            let formula = text.replace(typed, meant);
            format!("{typed} was read as two elements: write {formula} if that is meant")
        }
    };
    Some(Warning::new("possible_typo", detail))
}
