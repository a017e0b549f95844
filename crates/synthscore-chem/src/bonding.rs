//! What bonds and distances say of a structure in which every hydrogen is an atom.

use chematic_core::BondOrder;

use crate::diagnostic::{InputCode, InputError};
use crate::geometry::{Atom, Bond, Element, Graph};

/// The molecule of a structure file, with the bond types of a molfile.
pub(crate) fn graph(molecule: &chematic_core::Molecule) -> Result<Graph, InputError> {
    let atoms = molecule.atoms().map(|(index, atom)| {
        let element = Element::from_number(atom.element.atomic_number()).filter(|_| !atom.wildcard);
        let element = element.ok_or_else(|| {
            let detail = format!("atom {} is a placeholder, not an element", index.0 + 1);
            InputError::new(InputCode::InvalidStructure, detail)
        })?;
        Ok(Atom { element, charge: atom.charge, isotope: atom.isotope })
    });
    let bonds = molecule.bonds().map(|(_, bond)| {
        let order = match bond.order {
            BondOrder::Double => 2,
            BondOrder::Triple => 3,
            BondOrder::Aromatic => 4,
            BondOrder::Dative => 9,
            _ => 1,
        };
        Bond { atoms: [bond.atom1.0 as usize, bond.atom2.0 as usize], order }
    });
    Ok(Graph { atoms: atoms.collect::<Result<_, InputError>>()?, bonds: bonds.collect() })
}

fn in_chematic(element: Element) -> Option<chematic_core::Element> {
    chematic_core::Element::from_symbol(element.symbol())
}

/// In ångströms.
pub fn covalent_radius(element: Element) -> f64 {
    in_chematic(element).map_or(0.0, |element| element.covalent_radius().into())
}

/// For each atom, how many bonds it is short of a full shell. Metals and lone atoms count none.
pub fn unpaired_electrons(graph: &Graph) -> Vec<u8> {
    let mut valences = vec![0u8; graph.atoms.len()];
    for bond in &graph.bonds {
        bond.atoms
            .iter()
            .for_each(|&atom| valences[atom] = valences[atom].saturating_add(bond.order));
    }
    let unpaired = |(atom, valence): (&Atom, u8)| {
        // An ion binds like the neutral atom with as many electrons.
        let number = in_chematic(atom.element)?.atomic_number().checked_sub_signed(atom.charge)?;
        let full = chematic_core::Element::from_atomic_number(number)?.normal_valences();
        // Nitrogen's five bonds are only an old way to draw charges.
        let full = if number == 7 { &full[..1] } else { full };
        full.iter().find_map(|full| full.checked_sub(valence)).filter(|_| valence > 0)
    };
    graph.atoms.iter().zip(valences).map(|atom| unpaired(atom).unwrap_or(0)).collect()
}
