//! From an assembly to the shape that is reported: search in solvent, and then dry.

use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::geometry::{FieldKind, Terms};

use super::assembly::Assembly;
use super::drying::dry;
use super::effort::Effort;
use super::error::{CageError, KeepGoing};
use super::field::ForceField;
use super::search::{Finding, search};
use super::{imine, solvent};

pub struct Outcome {
    pub finding: Finding,
    /// Of that shape in the published force field, in kcal/mol.
    pub energy: f64,
    /// Of the lowest shape in solvent.
    pub energy_in_solvent: f64,
    pub kind: FieldKind,
}

pub fn model(
    assembly: &Assembly,
    effort: Effort,
    seed: u64,
    keep_going: KeepGoing,
) -> Result<Outcome, CageError> {
    let random = &mut Pcg64Mcg::seed_from_u64(seed);
    let placed = assembly.starting_positions(random);
    keep_going.check()?;
    let published = Terms::new(&assembly.graph, &placed)?;
    keep_going.check()?;
    let mut in_vacuum = published.clone();
    imine::correct(&mut in_vacuum, &assembly.graph, &assembly.imines);
    let mut in_solvent = in_vacuum.clone();
    solvent::immerse(&mut in_solvent, &assembly.graph);

    let (solvated, searched) = search(assembly, &in_solvent, effort, random, keep_going)?;
    let energy_in_solvent = solvated.shape.energy;
    let finding = dry(assembly, &in_vacuum, solvated, &searched, effort, random, keep_going)?;
    let energy = ForceField::new(placed.len(), &published).energy(&finding.shape.points);
    Ok(Outcome { finding, energy, energy_in_solvent, kind: published.kind })
}
