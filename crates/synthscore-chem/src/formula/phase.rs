//! Labels around a formula that name its phase or state and say nothing of its composition.

use std::ops::Range;

use crate::diagnostic::Warning;

const GREEK: &[(&str, char)] = &[
    ("alpha", 'α'),
    ("beta", 'β'),
    ("gamma", 'γ'),
    ("delta", 'δ'),
    ("epsilon", 'ε'),
    ("varepsilon", 'ε'),
    ("zeta", 'ζ'),
    ("eta", 'η'),
    ("theta", 'θ'),
    ("kappa", 'κ'),
    ("lambda", 'λ'),
    ("mu", 'μ'),
    ("rho", 'ρ'),
    ("sigma", 'σ'),
    ("tau", 'τ'),
    ("phi", 'φ'),
    ("chi", 'χ'),
    ("omega", 'ω'),
];

const PHASES: &[&str] = &[
    "amorphous",
    "anatase",
    "anhydrous",
    "aragonite",
    "bcc",
    "brookite",
    "calcite",
    "cis",
    "crystalline",
    "cubic",
    "diamond",
    "fac",
    "fcc",
    "graphite",
    "hcp",
    "hexagonal",
    "ht",
    "lt",
    "mer",
    "monoclinic",
    "nano",
    "olivine",
    "orthorhombic",
    "perovskite",
    "pyrite",
    "quartz",
    "rhombohedral",
    "rocksalt",
    "rutile",
    "spinel",
    "td",
    "tetragonal",
    "trans",
    "triclinic",
    "trigonal",
    "wurtzite",
    "wz",
    "zb",
    "zincblende",
];

const STATES: &[&str] = &["am", "aq", "c", "cr", "g", "gas", "l", "liq", "liquid", "s", "solid"];

pub fn greek_letter(name: &str) -> Option<char> {
    GREEK.iter().find(|(spelled, _)| spelled.eq_ignore_ascii_case(name)).map(|&(_, letter)| letter)
}

/// The span of the formula itself, and a warning for each phase label left out.
pub fn strip(text: &str) -> (Range<usize>, Vec<Warning>) {
    let mut formula = unquoted(text.trim());
    let mut labels = Vec::new();
    if let Some((label, rest)) = prefix(formula) {
        labels.push(label);
        formula = rest;
    }
    if let Some((rest, label)) = formula.strip_suffix(')').and_then(|open| open.rsplit_once('(')) {
        // In brackets a capital starts an element, so `(S)` and `(Cr)` stay.
        let is_label = is_phase(label) && label.contains(char::is_lowercase);
        if !rest.is_empty() && (is_label || STATES.contains(&label)) {
            labels.extend(is_label.then_some(label));
            formula = rest.trim_end();
        }
    }
    let start = formula.as_ptr().addr() - text.as_ptr().addr();
    let warn = |label| {
        let detail = format!("'{label}' was left out: the score is the same for every phase");
        Warning::new("phase_ignored", detail)
    };
    (start..start + formula.len(), labels.into_iter().map(warn).collect())
}

fn unquoted(text: &str) -> &str {
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')]
        .into_iter()
        .find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close))
        .map_or(text, str::trim)
}

/// Splits `α-Fe2O3` into its label and its formula.
fn prefix(text: &str) -> Option<(&str, &str)> {
    let separated = text.split_once(['-', ' ']).and_then(|(label, rest)| {
        let hyphen = text[label.len()..].trim_start().starts_with('-');
        let rest = rest.trim_start_matches(['-', ' ']);
        let bare = label.trim_end_matches(['\'', '"', '′', '″', '’']);
        (is_phase(bare) || hyphen && is_structure_symbol(bare, rest)).then_some((label, rest))
    });
    let joined = || {
        let (label, rest) = text.split_at(text.chars().next()?.len_utf8());
        (is_phase(label) || matches!(text, "hBN" | "cBN" | "wBN")).then_some((label, rest))
    };
    separated.or_else(joined).filter(|(_, rest)| !rest.is_empty())
}

fn is_phase(label: &str) -> bool {
    let letter = label.trim_end_matches(|c: char| c.is_ascii_digit());
    // ß is a common stand-in for β.
    letter.chars().count() == 1 && letter.starts_with(|c| matches!(c, 'α'..='ω' | 'ϵ' | 'ß'))
        || greek_letter(label).is_some()
        || PHASES.iter().any(|phase| phase.eq_ignore_ascii_case(label))
}

/// A lattice letter (`h-BN`), a polytype (`2H-MoS2`) or a layer stacking (`P2-Na0.7MnO2`).
fn is_structure_symbol(label: &str, formula: &str) -> bool {
    let lattice = label.trim_start_matches(|c: char| c.is_ascii_digit());
    match label {
        _ if !formula.starts_with(|c: char| c.is_ascii_uppercase() || "([".contains(c)) => false,
        "O1" | "O2" | "O3" | "P2" | "P3" => {
            ["Li", "Na", "K"].iter().any(|a| formula.starts_with(a))
        }
        _ if lattice == label => label.len() == 1 && "acghmnoprtw".contains(label),
        _ => matches!(lattice, "C" | "H" | "M" | "O" | "R" | "T"),
    }
}
