//! One molecule of a Tripos MOL2 file: its structure as SMILES, or its atoms in space.

use crate::bonding;
use crate::diagnostic::{InputCode, InputError};
use crate::geometry::{Graph, Vec3};

/// The line that starts each molecule.
pub const START: &str = "@<TRIPOS>MOLECULE";
const ATOMS: &str = "@<TRIPOS>ATOM";
/// Room for 1,000 heavy atoms with their hydrogens.
const MAX_ATOMS: usize = 4_000;

fn damaged(cause: impl ToString) -> InputError {
    let detail = format!("the MOL2 record cannot be read: {:.200}", cause.to_string());
    InputError::new(InputCode::InvalidStructure, detail)
}

fn section<'a>(record: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let lines = record.lines().map(str::trim).skip_while(move |&line| line != name).skip(1);
    lines.take_while(|line| !line.starts_with('@'))
}

pub fn title(record: &str) -> &str {
    section(record, START).next().filter(|title| !title.starts_with("****")).unwrap_or_default()
}

/// Each atom's type. A force field's own types are refused, since its `ca` is no calcium.
fn atom_types(record: &str) -> Result<Vec<&str>, InputError> {
    let atoms = section(record, ATOMS).filter(|line| !line.starts_with('#'));
    let types: Vec<_> = atoms.filter_map(|line| line.split_whitespace().nth(5)).collect();
    match types.iter().find(|name| name.starts_with(char::is_lowercase)) {
        Some(name) => Err(damaged(format!("'{name}' is not a SYBYL atom type, such as C.3"))),
        None => Ok(types),
    }
}

/// The structure as RDKit reads it, with its stereochemistry from the coordinates.
pub fn smiles(record: &str) -> Result<String, InputError> {
    let types = atom_types(record)?;
    if types.len() > MAX_ATOMS {
        let detail = format!("a MOL2 record may have at most {MAX_ATOMS} atoms");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    // The format has no formal charges, so only the hydrogens tell an acid from its anion.
    let has = |element| types.iter().any(|name| name.split('.').next() == Some(element));
    if has("C") && !has("H") && section(record, "@<TRIPOS>BOND").next().is_some() {
        return Err(damaged("it has no hydrogens, which its charges follow from; add them"));
    }
    let read = chematic_smiles::rdkit_mol_from_mol2_block(record, true, true, true);
    Ok(read.map_err(damaged)?.smiles)
}

/// The atoms and bonds, and where each atom is.
pub fn geometry(record: &str) -> Result<(Graph, Vec<Vec3>), InputError> {
    atom_types(record)?;
    let (molecule, positions) = chematic_mol::parse_mol2(record).map_err(damaged)?;
    Ok((bonding::graph(&molecule)?, positions.into_iter().map(|at| Vec3(at.into())).collect()))
}
