//! Atoms and bonds as plain data, with every hydrogen an atom and aromatic rings in Kekulé form.

use chematic_core::atomic_weight::{rdkit_average_atomic_weight, rdkit_isotope_mass};
use chematic_core::{AtomIdx, BondOrder, MoleculeBuilder};

/// Any element of the periodic table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element(chematic_core::Element);

impl Element {
    pub const H: Self = Self(chematic_core::Element::H);
    pub const C: Self = Self(chematic_core::Element::C);
    pub const N: Self = Self(chematic_core::Element::N);
    pub const O: Self = Self(chematic_core::Element::O);

    pub fn from_number(number: u8) -> Option<Self> {
        chematic_core::Element::from_atomic_number(number).map(Self)
    }

    /// Ignores case, since structure files write chlorine as `Cl`, `CL` or `cl`.
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        let (first, rest) = symbol.split_at_checked(1)?;
        let symbol = first.to_ascii_uppercase() + &rest.to_ascii_lowercase();
        chematic_core::Element::from_symbol(&symbol).map(Self)
    }

    pub fn symbol(self) -> &'static str {
        self.0.symbol()
    }

    pub fn mass(self) -> f64 {
        rdkit_average_atomic_weight(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    pub element: Element,
    pub charge: i8,
    /// The mass number, where one is given.
    pub isotope: Option<u16>,
}

impl Atom {
    pub fn new(element: Element) -> Self {
        Self { element, charge: 0, isotope: None }
    }

    pub fn mass(self) -> f64 {
        self.isotope.map_or(self.element.mass(), |mass| rdkit_isotope_mass(self.element.0, mass))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bond {
    pub atoms: [usize; 2],
    /// 1, 2 or 3. A bond read from a molfile keeps that file's bond type.
    pub order: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    pub atoms: Vec<Atom>,
    pub bonds: Vec<Bond>,
}

impl Graph {
    /// The atoms bonded to each atom.
    pub fn neighbours(&self) -> Vec<Vec<usize>> {
        let mut neighbours = vec![Vec::new(); self.atoms.len()];
        for &Bond { atoms: [a, b], .. } in &self.bonds {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        neighbours
    }

    /// `None` if the molecule has a wildcard, or a bond that is not single, double or triple.
    pub(super) fn from_chematic(molecule: &chematic_core::Molecule) -> Option<Self> {
        let mut kekule = molecule.clone();
        chematic_perception::kekulize_inplace(&mut kekule).ok()?;
        let atoms = kekule.atoms().map(|(_, atom)| {
            let (element, charge, isotope) = (Element(atom.element), atom.charge, atom.isotope);
            (!atom.wildcard).then_some(Atom { element, charge, isotope })
        });
        let bonds = kekule.bonds().map(|(_, bond)| {
            let order = match bond.order {
                BondOrder::Single | BondOrder::Up | BondOrder::Down => 1,
                BondOrder::Double => 2,
                BondOrder::Triple => 3,
                _ => return None,
            };
            Some(Bond { atoms: [bond.atom1.0 as usize, bond.atom2.0 as usize], order })
        });
        Some(Self { atoms: atoms.collect::<Option<_>>()?, bonds: bonds.collect::<Option<_>>()? })
    }

    pub(super) fn to_chematic(&self) -> Option<chematic_core::Molecule> {
        let mut builder = MoleculeBuilder::with_capacity(self.atoms.len(), self.bonds.len());
        for atom in &self.atoms {
            let mut copy = chematic_core::Atom::new(atom.element.0);
            (copy.charge, copy.hydrogen_count) = (atom.charge, Some(0));
            builder.add_atom(copy);
        }
        for bond in &self.bonds {
            let order = match bond.order {
                1 => BondOrder::Single,
                2 => BondOrder::Double,
                3 => BondOrder::Triple,
                _ => return None,
            };
            let [a, b] = bond.atoms.map(|atom| AtomIdx(atom as u32));
            builder.add_bond(a, b, order).ok()?;
        }
        Some(builder.build())
    }
}
