//! The strict route: chematic's port of RDKit, for unusual molecules and for all stereochemistry.

use chematic_core::{BondOrder, Element};
use chematic_fp::{RdkitMorganConfig, rdkit_morgan_fingerprint};
use chematic_smiles::{
    parse_rdkit_smiles, parse_template, rdkit_canonical_smiles, rdkit_chiral_centers,
    rdkit_detect_chemistry_problems,
};

use super::graph::{Atom, Graph, HYDROGEN, Order};
use super::morgan::Environment;
use super::syntax::invalid;
use crate::diagnostic::{InputCode, InputError};

pub fn symbol(element: u8) -> &'static str {
    Element::from_atomic_number(element).map_or("*", Element::symbol)
}

pub fn refused(cause: impl std::fmt::Display) -> InputError {
    InputError::new(InputCode::InvalidSmiles, format!("this structure cannot be read: {cause}"))
}

/// The molecule that RDKit builds from `smiles`.
pub fn sanitised(smiles: &str) -> Result<chematic_core::Molecule, InputError> {
    parse_rdkit_smiles(smiles).map_err(refused)
}

/// The input to chematic's `rdkit_*` functions, which sanitise it themselves.
pub fn unsanitised(smiles: &str) -> Result<chematic_core::Molecule, InputError> {
    // Only the sanitising parser reads a doubled backslash, or `%(5)`.
    parse_template(smiles).or_else(|_| sanitised(smiles))
}

/// RDKit's canonical SMILES, without atom maps.
pub fn canonical(smiles: &str) -> Result<String, InputError> {
    rdkit_canonical_smiles(&unsanitised(&without_maps(smiles))?).map_err(refused)
}

/// Tetrahedral centres, specified or not, as RDKit's `FindMolChiralCenters` finds them.
pub fn stereocentres(smiles: &str) -> Option<usize> {
    Some(rdkit_chiral_centers(&unsanitised(smiles).ok()?, true).ok()?.len())
}

/// RDKit's Morgan environments to radius 2, with chirality.
pub fn chiral_environments(smiles: &str) -> Option<Vec<Environment>> {
    let config = RdkitMorganConfig { include_chirality: true, ..RdkitMorganConfig::default() };
    let found = rdkit_morgan_fingerprint(&sanitised(smiles).ok()?, &config).ok()?.raw_bit_info;
    let environments = found.into_iter().flat_map(|(id, places)| {
        places.into_iter().map(move |(atom, radius)| Environment {
            id,
            atom: atom as u16,
            radius: radius as u8,
            on_hydrogen: false,
            count: 1,
        })
    });
    Some(environments.collect())
}

fn without_maps(smiles: &str) -> String {
    let unmapped = smiles.split_inclusive(']').map(|piece| match piece.rsplit_once(':') {
        Some((atom, map)) if piece.ends_with(']') && !map.contains('[') => format!("{atom}]"),
        _ => piece.to_owned(),
    });
    unmapped.collect()
}

/// The sanitised graph, and whether it keeps an `[H]` for a stereo mark that means nothing.
pub fn perceive(smiles: &str, positions: &[u16]) -> Result<(Graph, bool), InputError> {
    let molecule = sanitised(smiles).map_err(|error| locate(smiles, positions).unwrap_or(error))?;
    let mut graph = Graph::with_capacity(molecule.atom_count());
    for (index, atom) in molecule.atoms() {
        graph.add_atom(Atom {
            element: atom.element.atomic_number(),
            charge: atom.charge,
            hydrogens: molecule.implicit_hydrogen_count(index),
            aromatic: atom.aromatic,
            in_ring: false,
            isotope: atom.isotope.unwrap_or(0),
        });
    }
    let mut idle_hydrogen = false;
    for (_, bond) in molecule.bonds() {
        let order = match bond.order {
            BondOrder::Single | BondOrder::Up | BondOrder::Down => Order::Single,
            BondOrder::Double => Order::Double,
            BondOrder::Triple => Order::Triple,
            BondOrder::Quadruple => Order::Quadruple,
            BondOrder::Aromatic => Order::Aromatic,
            BondOrder::Dative => Order::Dative,
            _ => return Err(refused("it has a bond of no definite order")),
        };
        let ends = [bond.atom1.0 as usize, bond.atom2.0 as usize];
        if order == Order::Aromatic && ends.iter().any(|&end| !graph.atoms[end].aromatic) {
            return Err(refused("':' is a bond of an aromatic ring, and one here is in none"));
        }
        let protium =
            |&end: &usize| graph.atoms[end] == Atom { element: HYDROGEN, ..Atom::default() };
        idle_hydrogen |= bond.order == BondOrder::Single && ends.iter().any(protium);
        graph.add_bond(ends[0], ends[1], order);
    }
    graph.mark_rings();
    Ok((graph, idle_hydrogen))
}

/// The atom that made sanitising fail.
fn locate(smiles: &str, positions: &[u16]) -> Option<InputError> {
    let molecule = parse_template(smiles).ok()?;
    let problem = rdkit_detect_chemistry_problems(&molecule).ok()?.into_iter().next()?;
    let atom = *problem.atoms.first()?;
    let symbol = molecule.atoms().nth(atom)?.1.element.symbol();
    let detail = match problem.kind.as_str() {
        "AtomValenceException" => {
            format!("this {symbol} has more bonds than its valence and charge allow")
        }
        _ => "this aromatic ring cannot be given alternating double bonds; \
              a nitrogen that carries a hydrogen is written [nH]"
            .to_owned(),
    };
    Some(invalid((*positions.get(atom)?).into(), detail))
}
