//! What is done with a molecule besides scoring it: drawing it, and readying it for labelling.

use synthscore_chem::{
    diagnostic::{InputCode, InputError},
    molecule::Molecule,
};

use super::{isolated, item::Item, molecule::MoleculeModel};

/// A label is keyed by its SMILES, and PostgreSQL's keys hold about 2,700 bytes.
const MAX_LABEL_CHARACTERS: usize = 2000;

/// The structure that would be scored, as SVG, with the reasons of `explained` on its atoms.
pub fn drawing(item: &Item, explained: Option<&MoleculeModel>) -> Result<String, InputError> {
    isolated(|| {
        let molecule = item.molecule()?.molecule;
        molecule.check_drawable()?;
        let weights = explained.map(|model| model.explain(&molecule).atom_weights);
        molecule.svg(&weights.unwrap_or_default())
    })
}

/// The one SMILES under which a structure is labelled, however it was typed.
pub fn to_label(item: &Item) -> Result<String, InputError> {
    isolated(|| Ok(labelled_form(item)?.1))
}

/// A molecule to label, then the same core under each of the other functional groups.
pub fn family(item: &Item) -> Result<Vec<String>, InputError> {
    isolated(|| {
        let (molecule, canonical) = labelled_form(item)?;
        Ok([canonical].into_iter().chain(molecule.exchange_groups()).collect())
    })
}

fn labelled_form(item: &Item) -> Result<(Molecule, String), InputError> {
    let molecule = item.molecule()?.molecule;
    molecule.check_drawable()?;
    let canonical = molecule.canonical();
    if canonical.len() > MAX_LABEL_CHARACTERS {
        let detail =
            format!("a SMILES to label may have at most {MAX_LABEL_CHARACTERS} characters");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    Ok((molecule, canonical))
}
