//! Pore analysis, after pywindow (Miklitz and Jelfs, J. Chem. Inf. Model. 2018).

mod climb;
mod diameters;
mod label;
mod line_search;
mod molecules;
mod origin;
mod simplex;
mod spheres;
#[cfg(test)]
mod tests;
mod windows;

use synthscore_chem::diagnostic::{InputError, Warning};

pub use self::diameters::{Pores, cavity, measure, turned_to_show};
pub use self::label::Label;
use crate::structure::Structure;

/// Measures a structure, without any solvent, guest or neighbour that its file has beside it.
pub fn pores(structure: &Structure) -> Result<Pores, InputError> {
    let mut pores = molecules::measure(structure)?;
    if structure.is_first_of_several() {
        let detail = "the file holds several frames, records or models; the first was measured";
        pores.warnings.push(Warning::new("several_structures", detail));
    }
    Ok(pores)
}
