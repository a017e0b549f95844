//! Two corrections to MMFF94 at the imine nitrogen, which is the hinge of every cage.
//!
//! MMFF94 bends C=N–C to 112°, where real imines have about 118°. It also lets the N–C bond turn
//! almost freely, where a real imine eclipses one substituent, as propene does. Left alone, the two
//! let large cages twist shut.

use synthscore_chem::geometry::{Element, FieldKind, Graph, Terms, Torsion};

/// In degrees.
const WIDER_BY: f64 = 6.0;
/// The threefold barriers added to C=N–C–H and to C=N–C–X, in kcal/mol.
const HYDROGEN_BARRIER: f64 = 0.5;
const OTHER_BARRIER: f64 = 1.5;

/// `imines` has the two atoms of each imine bond.
pub fn correct(terms: &mut Terms, graph: &Graph, imines: &[[usize; 2]]) {
    if terms.kind != FieldKind::Mmff94 {
        return;
    }
    let (neighbours, element) = (graph.neighbours(), |atom: usize| graph.atoms[atom].element);
    for &[a, b] in imines {
        let [carbon, nitrogen] = if element(a) == Element::N { [b, a] } else { [a, b] };
        for bend in terms.bends.iter_mut().filter(|bend| bend.atoms[1] == nitrogen) {
            bend.angle += WIDER_BY.to_radians();
        }
        let is_saturated = |&&atom: &&usize| neighbours[atom].len() == 4;
        let Some(&anchor) = neighbours[nitrogen].iter().find(is_saturated) else { continue };
        for &end in neighbours[anchor].iter().filter(|&&end| end != nitrogen) {
            let barrier = if element(end) == Element::H { HYDROGEN_BARRIER } else { OTHER_BARRIER };
            // (1 - cos 3φ) / 2, in powers of cos φ.
            let polynomial = [0.5, 1.5, 0.0, -2.0, 0.0, 0.0, 0.0].map(|share| share * barrier);
            terms.torsions.push(Torsion { atoms: [carbon, nitrogen, anchor, end], polynomial });
        }
    }
}
