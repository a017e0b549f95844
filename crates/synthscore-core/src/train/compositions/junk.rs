//! The rule that tells a misrecorded row of the reference data from a composition that was made.

use synthscore_chem::{
    charge::{is_metal, summary::charges},
    composition::Reduced,
    element::Element,
};

use crate::scoring::composition::mixture::valence::has_too_many_anions;

/// Papers write the nominal oxygen of a doped oxide, which may be this share more than it holds.
pub const NOMINAL_OXYGEN: f32 = 0.1;

/// Whether a row has lost hydrogens, partial occupancies or the amount of its oxygen.
pub fn is_junk(row: &Reduced, tolerance: f32) -> bool {
    has_too_many_anions(row, tolerance) || has_lost_its_oxygen(row)
}

/// Whether an oxide of three or more metals has under two fifths of the oxygen that their lowest
/// states need, as when YBa2Cu3Ox was read as YBa2Cu3O.
fn has_lost_its_oxygen(row: &Reduced) -> bool {
    let [metals @ .., (Element::O, oxygen)] = row.counts() else { return false };
    let lowest = |element| {
        let usual = charges(element).filter(|state| state.0 > 0.0 && state.1 < 3.0);
        usual.map(|state| state.0).reduce(f32::min).unwrap_or(0.0)
    };
    let given: f32 = metals.iter().map(|&(element, count)| count as f32 * lowest(element)).sum();
    metals.len() >= 3
        && metals.iter().all(|slot| is_metal(slot.0))
        && 5.0 * (*oxygen as f32) < given
}

#[cfg(test)]
mod tests {
    use super::{super::tests::rows, *};

    #[test]
    fn rows_that_lost_atoms_are_junk() {
        for row in rows("AlO3 CaF3 SiO4 NaCl3 BaO10 ClO6 MgSO11 YBa2Cu3O Bi2Sr2CaCu2O") {
            assert!(is_junk(&row, 0.0), "{row}");
        }
    }

    #[test]
    fn anions_that_bond_to_each_other_are_real() {
        let real = "BaO2 Na2O2 KO2 KO3 H2O2 K2S2O8 NaN3 CsI3 CsICl2 FeS2 CaC2 OF2 KClO4 IF7 XeO3 \
            Na2B2H4O8 OsO4 K2FeO4 YBa2Cu3O7 Rb9O2 Zr4Fe2O";
        for row in rows(real) {
            assert!(!is_junk(&row, 0.0), "{row}");
        }
        let nominal = &rows("Ce0.8Gd0.2O2")[0];
        assert!(is_junk(nominal, 0.0) && !is_junk(nominal, NOMINAL_OXYGEN));
    }
}
