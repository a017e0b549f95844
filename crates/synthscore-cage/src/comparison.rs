//! Which of a pair's topologies is lowest in free energy.
//!
//! Every topology of a pair has the same atoms for each imine bond, so their energies compare once
//! divided by the number of imines. The same imines make more small cages than large ones, and each
//! cage is free to move and tumble, so entropy favours the small.

use synthscore_chem::diagnostic::{InputError, Warning};

use super::report::{Alternative, Cage};
use super::topology::Topology;

/// What one more free molecule is worth, in kcal/mol at 298 K: 35 cal/mol/K of translation and
/// rotation at 1 mol/L (Page and Jencks, PNAS 1971), and RT ln 1000 for dilution to 1 mmol/L.
const FREE_MOLECULE: f64 = 14.5;

/// The force field cannot order topologies that are closer than this (kcal/mol for each imine), so
/// the smallest of them is preferred.
const TOO_CLOSE: f64 = 0.5;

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

/// The preferred cage, with every candidate among its `alternatives`. `candidates` has the smallest
/// first. If none was built, the error is that one's.
pub fn preferred(mut candidates: Vec<Candidate>) -> Result<Cage, InputError> {
    // Energies in two force fields would not compare, but a pair's topologies all take the same.
    let rank = |candidate: &Candidate| candidate.free_energy().unwrap_or(f64::INFINITY);
    let lowest = candidates.iter().map(rank).fold(f64::INFINITY, f64::min);
    let preferred = candidates.iter().position(|candidate| rank(candidate) < lowest + TOO_CLOSE);
    candidates[..=preferred.unwrap_or(0)].rotate_right(1);
    candidates[1..].sort_by(|a, b| rank(a).total_cmp(&rank(b)));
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
    if candidates.iter().any(|other| other.built.is_ok()) {
        let detail = "the free energies do not say which topology forms; see `alternatives`";
        cage.report.warnings.push(Warning::new("topology_open", detail));
    }
    cage.report.alternatives = alternatives;
    Ok(cage)
}
