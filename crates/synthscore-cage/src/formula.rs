//! A cage's formula and mass, from its precursors alone.

use smallvec::SmallVec;
use synthscore_chem::geometry::Element;

use super::topology::Blocks;

/// The Hill formula and the mass of a cage, from each precursor's element counts (hydrogens
/// included) and mass. Each imine loses one water.
pub fn formula_and_mass(
    aldehyde: &[(&str, u32)],
    aldehyde_mass: f64,
    amine: &[(&str, u32)],
    amine_mass: f64,
    blocks: Blocks,
) -> (String, f64) {
    let mut counts: SmallVec<[(&str, u32); 12]> = SmallVec::new();
    for (elements, copies) in [(aldehyde, blocks.aldehydes), (amine, blocks.amines)] {
        for &(symbol, count) in elements {
            match counts.iter_mut().find(|entry| entry.0 == symbol) {
                Some(entry) => entry.1 += count * copies,
                None => counts.push((symbol, count * copies)),
            }
        }
    }
    counts.sort_unstable_by_key(|&(symbol, _)| (symbol != "C", symbol != "H", symbol));
    let mut formula = String::with_capacity(24);
    for (symbol, count) in counts {
        let in_water = match symbol {
            "H" => 2,
            "O" => 1,
            _ => 0,
        };
        match count.saturating_sub(in_water * blocks.imines) {
            0 => {}
            1 => formula += symbol,
            count => formula.extend([symbol, itoa::Buffer::new().format(count)]),
        }
    }
    let water = 2.0 * Element::H.mass() + Element::O.mass();
    let [aldehydes, amines, imines] =
        [blocks.aldehydes, blocks.amines, blocks.imines].map(f64::from);
    (formula, aldehydes * aldehyde_mass + amines * amine_mass - imines * water)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCKS: Blocks = Blocks { aldehydes: 4, amines: 6, imines: 12 };

    #[test]
    fn cc3_loses_all_its_oxygen() {
        let (aldehyde, amine) = ([("C", 9), ("H", 6), ("O", 3)], [("N", 2), ("H", 14), ("C", 6)]);
        let (formula, mass) = formula_and_mass(&aldehyde, 162.144, &amine, 114.192, BLOCKS);
        assert_eq!(formula, "C72H84N12");
        assert!((mass - 1117.55).abs() < 0.01, "{mass}");
    }

    #[test]
    fn other_elements_follow_in_alphabetical_order() {
        let aldehyde = [("O", 4), ("Cl", 1), ("C", 9), ("H", 5)];
        let amine = [("C", 3), ("H", 9), ("Br", 1), ("N", 2)];
        assert_eq!(formula_and_mass(&aldehyde, 0.0, &amine, 0.0, BLOCKS).0, "C54H50Br6Cl4N12O4");
    }
}
