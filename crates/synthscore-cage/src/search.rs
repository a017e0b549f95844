//! Conformer search: close the imine bonds, run hot dynamics, and quench snapshots.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};
use synthscore_chem::geometry::{Bend, FieldKind, Stretch, Terms, Vec3};

use super::assembly::Assembly;
use super::dynamics::{Dynamics, STEPS_PER_PICOSECOND};
use super::error::{CageError, KeepGoing, failed};
use super::field::ForceField;
use super::point::{Point, to_points, to_position};
use super::quench::{Tolerance, quench};
use super::stereo::{Stereo, is_intact};

/// In kelvin.
const TEMPERATURE: f32 = 700.0;
/// A search that gains less than this in its last fifth has converged (kcal/mol).
const SETTLED: f64 = 1.0;
/// The inward force on each atom in successive intervals (kcal/mol/Å). Heat holds a cage open, so
/// a short run would miss the folded shapes that are lowest in energy. Quenches feel no squeeze.
const SQUEEZES: &[f32] = &[0.0, 0.2, 0.3, 0.4, 0.5];
/// How many placements may fail before the cage is given up.
const MAX_STARTS: usize = 40;

/// How long to search for a cage's lowest-energy shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// 100 ps of dynamics and 25 quenches.
    Fast,
    /// Five runs of 100 ps and 50 quenches.
    #[default]
    Standard,
    /// The paper's 2 ns after 100 ps, and 50 quenches.
    Paper,
}

struct Schedule {
    /// Placements to close and compare. Each run starts from one of the best.
    starts: usize,
    runs: usize,
    /// Picoseconds before a run's first interval.
    equilibration: usize,
    /// Snapshots in each run, and the picoseconds between them.
    snapshots: usize,
    interval: usize,
    squeezes: &'static [f32],
}

impl Effort {
    fn schedule(self) -> Schedule {
        let (starts, runs, equilibration, snapshots, interval, squeezes) = match self {
            Self::Fast => (8, 1, 0, 25, 4, SQUEEZES),
            Self::Standard => (20, 5, 0, 10, 10, SQUEEZES),
            Self::Paper => (20, 1, 100, 50, 40, &[0.0][..]),
        };
        Schedule { starts, runs, equilibration, snapshots, interval, squeezes }
    }
}

pub struct Outcome {
    pub positions: Vec<Vec3>,
    /// In kcal/mol, without restraints.
    pub energy: f64,
    pub kind: FieldKind,
    pub converged: bool,
}

#[derive(Clone)]
struct Minimum {
    energy: f64,
    points: Vec<Point>,
}

struct Search<'a> {
    assembly: &'a Assembly<'a>,
    terms: Terms,
    field: ForceField,
    random: Pcg64Mcg,
    keep_going: KeepGoing<'a>,
}

/// The lowest minimum found that has the assembly's stereochemistry.
pub fn search(
    assembly: &Assembly,
    effort: Effort,
    seed: u64,
    keep_going: KeepGoing,
) -> Result<Outcome, CageError> {
    let mut random = Pcg64Mcg::seed_from_u64(seed);
    let placed = assembly.starting_positions(0, &mut random);
    keep_going.check()?;
    let mut terms = Terms::new(&assembly.graph, &placed)?;
    keep_going.check()?;
    let mut field = ForceField::new(placed.len(), &terms);
    field.restrain(&assembly.stereo);
    terms.pairs = Vec::new();
    let mut search = Search { assembly, terms, field, random, keep_going };

    let schedule = effort.schedule();
    let starts = search.starts(schedule.starts)?;
    let mut best = starts[0].clone();
    let mut progress = Vec::new();
    for start in starts.iter().cycle().take(schedule.runs) {
        let seed = search.random.random();
        let mut dynamics = Dynamics::new(&assembly.graph.atoms, &start.points, TEMPERATURE, seed);
        search.run(&mut dynamics, schedule.equilibration)?;
        for &squeeze in schedule.squeezes.iter().cycle().take(schedule.snapshots) {
            dynamics.squeeze = squeeze;
            search.run(&mut dynamics, schedule.interval)?;
            match search.minimum(dynamics.points().to_vec(), Tolerance::RANKING)? {
                Some(found) if found.energy < best.energy => best = found,
                Some(_) => {}
                // Nothing more can come of a run that has broken its molecule.
                None => {
                    let seed = search.random.random();
                    dynamics =
                        Dynamics::new(&assembly.graph.atoms, &best.points, TEMPERATURE, seed);
                }
            }
            progress.push(best.energy);
        }
    }
    let converged = progress[progress.len() * 4 / 5 - 1] - best.energy < SETTLED;
    let best = search.minimum(best.points.clone(), Tolerance::FINAL)?.unwrap_or(best);
    search.field.restrain(&Stereo::default());
    let energy = search.field.energy(&best.points);
    let positions = best.points.iter().map(to_position).collect();
    Ok(Outcome { positions, energy, kind: search.terms.kind, converged })
}

impl Search<'_> {
    /// At least one closed cage, lowest in energy first.
    fn starts(&mut self, wanted: usize) -> Result<Vec<Minimum>, CageError> {
        let mut starts = Vec::new();
        for tried in 0..MAX_STARTS {
            if tried >= wanted && !starts.is_empty() {
                break;
            }
            let placed = self.assembly.starting_positions(tried, &mut self.random);
            let closed = self.close(to_points(&placed))?;
            starts.extend(self.minimum(closed, Tolerance::RANKING)?);
        }
        if starts.is_empty() {
            return Err(failed(
                "the building blocks cannot close into this topology with E imines and their own \
                 stereochemistry",
            ));
        }
        starts.sort_by(|a, b| a.energy.total_cmp(&b.energy));
        Ok(starts)
    }

    /// Draws the imine bonds shut with springs of rising strength. They have no torsion barrier
    /// meanwhile, so the restraints turn each one to E from wherever it starts.
    fn close(&mut self, mut points: Vec<Point>) -> Result<Vec<Point>, CageError> {
        let Self { terms, field, assembly, .. } = self;
        let is_imine = |a, b| assembly.imines.iter().any(|&bond| bond == [a, b] || bond == [b, a]);
        let uncoupled = terms.bends.iter().map(|&bend| Bend { coupling: [0.0; 2], ..bend });
        let bends: Vec<_> = uncoupled.collect();
        let mut torsions = terms.torsions.clone();
        torsions.retain(|torsion| !is_imine(torsion.atoms[1], torsion.atoms[2]));
        for k in [0.3, 3.0, 30.0, 300.0] {
            let soften = |&bond: &Stretch| match bond.atoms {
                [a, b] if is_imine(a, b) => Stretch { k, cubic: 0.0, ..bond },
                _ => bond,
            };
            let stretches: Vec<_> = terms.stretches.iter().map(soften).collect();
            field.set_bonds(&stretches, &bends, &torsions);
            quench(field, &mut points, Tolerance::ROUGH, self.keep_going)?;
        }
        field.set_bonds(&terms.stretches, &terms.bends, &terms.torsions);
        Ok(points)
    }

    fn run(&mut self, dynamics: &mut Dynamics, picoseconds: usize) -> Result<(), CageError> {
        for _ in 0..picoseconds * STEPS_PER_PICOSECOND {
            self.keep_going.check()?;
            dynamics.step(&mut self.field);
        }
        Ok(())
    }

    /// The minimum below `points`, unless its bonds or stereochemistry are wrong.
    fn minimum(
        &mut self,
        mut points: Vec<Point>,
        tolerance: Tolerance,
    ) -> Result<Option<Minimum>, CageError> {
        let energy = quench(&mut self.field, &mut points, tolerance, self.keep_going)?;
        let intact = is_intact(&self.terms.stretches, &points);
        let sound = intact && energy.is_finite() && self.assembly.stereo.holds(&points);
        Ok(sound.then_some(Minimum { energy, points }))
    }
}
