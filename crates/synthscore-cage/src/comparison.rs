//! Which of a pair's topologies is lowest in free energy.
//!
//! Every topology of a pair has the same atoms for each imine bond, so their energies compare once
//! divided by the number of imines. The same imines make more small cages than large ones, and each
//! cage is free to move and tumble, so entropy favours the small.

use synthscore_chem::diagnostic::InputError;

use super::report::{Alternative, Cage};
use super::topology::Topology;

/// What one more free molecule is worth, in kcal/mol at 298 K: 35 cal/mol/K of translation and
/// rotation at 1 mol/L (Page and Jencks, PNAS 1971), and RT ln 1000 for dilution to 1 mmol/L.
const FREE_MOLECULE: f64 = 14.5;

pub struct Candidate {
    pub topology: Topology,
    pub formula: String,
    /// The cage, and its energy in solvent.
    pub built: Result<(Cage, f64), InputError>,
}

impl Candidate {
    /// In kcal/mol for each imine.
    fn free_energy(&self) -> Option<f64> {
        let (_, energy) = self.built.as_ref().ok()?;
        Some((energy - FREE_MOLECULE) / self.topology.layout().imines() as f64)
    }
}

/// The lowest cage, with every candidate among its `alternatives`. If none was built, the error is
/// the first one's.
pub fn preferred(mut candidates: Vec<Candidate>) -> Result<Cage, InputError> {
    // Energies in two force fields would not compare, but a pair's topologies all take the same.
    let rank = |candidate: &Candidate| candidate.free_energy().unwrap_or(f64::INFINITY);
    candidates.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    let lowest = rank(&candidates[0]);
    let alternative = |candidate: &Candidate| {
        let report = candidate.built.as_ref().ok().map(|(cage, _)| &cage.report);
        Alternative {
            topology: candidate.topology,
            formula: candidate.formula.clone(),
            free_energy: candidate.free_energy().map(|energy| energy - lowest),
            label: report.map(|report| report.label),
            cavity_diameter: report.map(|report| report.cavity_diameter),
            converged: report.map(|report| report.converged),
            error: candidate.built.as_ref().err().map(|error| error.detail.clone()),
        }
    };
    let alternatives = candidates.iter().map(alternative).collect();
    let (mut cage, _) = candidates.swap_remove(0).built?;
    cage.report.alternatives = alternatives;
    Ok(cage)
}
