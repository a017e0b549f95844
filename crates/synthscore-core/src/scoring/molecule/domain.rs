//! The rules by which a molecule is unlike those that a model learnt from. Each gives its reason.

use synthscore_chem::molecule::{Environment, Molecule};

use super::familiarity::Familiarity;
use crate::ml::card::Card;

/// What the card of a model of the MPScore paper's labels gives as its domain.
pub const PRECURSORS: &str = "Neutral organic molecules like precursors for materials: a core \
    with a few amine, aldehyde, acid, alcohol or halide groups.";

/// Fewer than one training molecule in a thousand has more.
const MAX_ATOMS: usize = 100;

/// The rule of every model.
pub fn not_ordinary_organic(molecule: &Molecule) -> Option<&'static str> {
    let is_usual = |element| matches!(element, 1 | 5..=9 | 14..=17 | 34 | 35 | 53);
    if !molecule.elements().any(|element| element == 6) {
        Some("it has no carbon")
    } else if !molecule.elements().all(is_usual) {
        Some("it has a metal, or another element that is rare in organic molecules")
    } else if molecule.warnings().iter().any(|warning| warning.code == "radical") {
        Some("it is a radical")
    } else {
        (molecule.atom_count() > MAX_ATOMS).then_some("it has more than 100 atoms")
    }
}

pub const RARE_ATOM: &str = "it has an atom in a state that the model has seldom or never seen";

/// For models that learnt from large collections of organic molecules.
pub fn has_rare_atom(environments: &[Environment]) -> Option<&'static str> {
    let mut atoms = environments.iter().filter(|found| found.radius == 0);
    atoms.any(|atom| Familiarity::of(atom.id).is_rare_atom()).then_some(RARE_ATOM)
}

pub fn is_for_precursors(card: &Card) -> bool {
    card.domain == PRECURSORS
}

/// For models that learnt from the MPScore paper's labels alone.
pub fn not_a_precursor(molecule: &Molecule) -> Option<&'static str> {
    (!molecule.has_like_ends()).then_some(
        "it is not a core with two or more like amine, aldehyde, acid, alcohol or halide groups; \
         `mpscore-general` knows other molecules too",
    )
}

/// For a lab's model, which `knows` the fragments of its own labels.
pub fn mostly_unknown(
    environments: &[Environment],
    knows: impl Fn(u32) -> bool,
) -> Option<&'static str> {
    let small = || environments.iter().filter(|found| found.radius == 1);
    let known = small().filter(|found| knows(found.id)).count();
    (3 * known < small().count()).then_some("the labelled molecules lack most of its fragments")
}
