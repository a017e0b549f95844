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
pub fn to_label(smiles: &str) -> Result<String, InputError> {
    isolated(|| Ok(labelled_form(smiles)?.1))
}

/// A molecule to label, then the same core under each of the other functional groups.
pub fn family(smiles: &str) -> Result<Vec<String>, InputError> {
    isolated(|| {
        let (molecule, canonical) = labelled_form(smiles)?;
        Ok([canonical].into_iter().chain(molecule.exchange_groups()).collect())
    })
}

fn labelled_form(smiles: &str) -> Result<(Molecule, String), InputError> {
    let molecule = Molecule::parse(smiles)?;
    molecule.check_drawable()?;
    let canonical = molecule.canonical();
    if canonical.len() > MAX_LABEL_CHARACTERS {
        let detail =
            format!("a SMILES to label may have at most {MAX_LABEL_CHARACTERS} characters");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    Ok((molecule, canonical))
}
