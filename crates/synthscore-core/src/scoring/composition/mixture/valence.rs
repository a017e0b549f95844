//! Whether a formula has more oxygen or halogen than any oxidation states can balance.

use std::sync::LazyLock;

use synthscore_chem::{charge::summary::charges, composition::Reduced, element::Element};

/// Whether the anions need more electrons than all else has in its highest state, as in AlO3,
/// which is Al(OH)3 without its hydrogens. `tolerance` is a share of what they need.
pub fn has_too_many_anions(row: &Reduced, tolerance: f32) -> bool {
    static HIGHEST: LazyLock<Vec<f32>> = LazyLock::new(|| {
        Element::all().map(|one| charges(one).map(|state| state.0).fold(0.0, f32::max)).collect()
    });
    // A halogen is a cation beside a more electronegative one, or beside oxygen.
    let mut elements = row.counts().iter().rev().map(|slot| slot.0.number());
    let Some(main) = elements.find(|number| matches!(number, 8 | 9 | 17 | 35 | 53)) else {
        return false;
    };
    let (mut needed, mut given) = (0.0, 0.0);
    for &(element, count) in row.counts() {
        match element {
            Element::O => needed += 2.0 * count as f32,
            _ if element.number() == main => needed += count as f32,
            _ => given += count as f32 * HIGHEST[element.index()],
        }
    }
    let lacking = (1.0 - tolerance) * needed - given;
    given > 0.0 && lacking > 0.0 && lacking > spared(row, matches!(main, 35 | 53))
}

/// The charge that is spared by the bonds between anions that real compounds have.
fn spared(row: &Reduced, is_heavy_halide: bool) -> f32 {
    let of = |symbols: &[&str]| -> f32 {
        let chosen = row.counts().iter().filter(|slot| symbols.contains(&slot.0.symbol()));
        chosen.map(|slot| slot.1 as f32).sum()
    };
    let (heavy_alkali, oxygen, atoms) = (of(&["K", "Rb", "Cs"]), of(&["O"]), row.atoms() as f32);
    if is_heavy_halide {
        // Polybromides and polyiodides, up to MX4.
        return 3.0 * (heavy_alkali + of(&["Tl", "N"]));
    }
    let (alkali, light) = (heavy_alkali + of(&["Na"]), of(&["H", "Li"]));
    let divalent = of(&["Mg", "Ca", "Sr", "Ba", "Zn", "Cd", "Hg"]);
    if oxygen + alkali + light + divalent == atoms {
        // Peroxides, and the superoxides and ozonides of the alkali metals.
        5.0 * alkali + light + 2.0 * divalent
    } else if oxygen + alkali + light + of(&["S", "N"]) == atoms && alkali + light > 0.0 {
        // Persulfates.
        of(&["S"])
    } else if oxygen > 0.0 && of(&["H"]) > 0.0 {
        // Its hydrogens were located, so a peroxide for each other atom is real.
        2.0 * (atoms - oxygen - of(&["H", "F"]))
    } else {
        0.0
    }
}
