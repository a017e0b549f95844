//! Builds the table of phases, and fits the networks.

use ndarray::{Array2, ArrayView2};
use rand::prelude::*;
use serde::Serialize;
use synthscore_chem::{composition::Reduced, element::Element};

use super::data::Energy;
use crate::{
    ml::network::{
        learn::Step,
        set::{SetBatch, SetLearner, SetNetwork},
    },
    scoring::composition::{
        HullModel, describe,
        hull::{
            diagram::{Diagram, Neighbours, Rivals},
            inputs,
            phases::Phases,
        },
    },
    train::compositions::{
        Random,
        run::{Run, one_of},
    },
};

const BATCH: usize = 256;
/// Decoys for each phase.
const DECOYS: f64 = 0.25;
/// A decoy lies at least this far above the hull, in eV/atom for each unit of misfit.
const LEAST_DECOY_SLOPE: f64 = 0.5;

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Settings {
    pub networks: usize,
    pub member: [usize; 2],
    pub head: [usize; 2],
    pub rate: f32,
    pub weight_decay: f32,
    pub dropout: f32,
    pub epochs: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            networks: 2,
            member: [128, 96],
            head: [128, 64],
            rate: 5e-3,
            weight_decay: 0.05,
            dropout: 0.0,
            epochs: 20.0,
        }
    }
}

/// For each row of formation energies, its energy above the hull of all the others, which is
/// negative for a stable one.
pub fn heights(rows: &[Energy]) -> Vec<f64> {
    let unplaced = Phases::new(rows.iter().map(|row| (&row.composition, row.energy, 0.0)));
    let mut diagram = Diagram::new(&unplaced);
    // The table keeps single precision, and a phase must be judged by what it keeps.
    let height = |row: &Energy| {
        f64::from(row.energy as f32) - diagram.hull(&row.composition, Rivals::AllOthers).energy
    };
    rows.iter().map(height).collect()
}

/// What a network should give for one composition.
struct Example {
    composition: Reduced,
    neighbours: Option<Neighbours>,
    energy: f64,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Exact,
    /// A stable row of a regression, for which any output under zero is right.
    AtMost,
    /// A decoy, of which all that is known is that it is not stable.
    AtLeast,
}

fn regression_examples(rows: &[Energy]) -> Vec<Example> {
    let example = |row: &Energy| Example {
        composition: row.composition.clone(),
        neighbours: None,
        energy: row.energy,
        kind: if row.energy > 0.0 { Kind::Exact } else { Kind::AtMost },
    };
    rows.iter().map(example).collect()
}

/// Each phase as if the table lacked it, and decoys. People compute what they expect to be stable,
/// so the phases alone would teach that nearly any composition is.
fn hull_examples(rows: &[Energy], table: &Phases, rng: &mut Random) -> Vec<Example> {
    let (mut diagram, mut examples) = (Diagram::new(table), Vec::new());
    let mut place = |composition: &Reduced, rivals| {
        let hull = diagram.hull(composition, rivals);
        diagram.neighbours(composition, hull)
    };
    let elements: Vec<_> = Element::all().collect();
    for Energy { composition, energy } in rows {
        let neighbours = Some(place(composition, Rivals::AllOthers));
        let composition = composition.clone();
        examples.push(Example {
            composition: composition.clone(),
            neighbours,
            energy: *energy,
            kind: Kind::Exact,
        });
        if !rng.random_bool(DECOYS) {
            continue;
        }
        let decoy = Reduced::from_counts(composition.counts().iter().map(|&(own, _)| {
            let other = elements.choose(rng).filter(|_| rng.random_bool(0.2));
            (other.copied().unwrap_or(own), rng.random_range(1..=12))
        }));
        if decoy.counts().len() > 1 && table.find(&decoy).is_none() {
            let near = place(&decoy, Rivals::StableAndNear);
            let energy = near.hull_energy + LEAST_DECOY_SLOPE * near.misfit;
            examples.push(Example {
                composition: decoy,
                neighbours: Some(near),
                energy,
                kind: Kind::AtLeast,
            });
        }
    }
    examples
}

impl Settings {
    pub fn varied(self, rng: &mut Random) -> Self {
        Self {
            member: [one_of(rng, [96, 128, 192]), one_of(rng, [64, 96, 128])],
            head: [one_of(rng, [96, 128, 192]), one_of(rng, [32, 64])],
            rate: one_of(rng, [1.5e-3, 3e-3, 6e-3]),
            weight_decay: one_of(rng, [0.01, 0.05, 0.15]),
            dropout: one_of(rng, [0.0, 0.05]),
            ..self
        }
    }

    /// A convex hull from formation energies, or a regression from energies above the hull.
    pub fn fit(&self, rows: &[Energy], are_of_formation: bool, run: Run) -> HullModel {
        let rng = &mut run.random();
        let phases = are_of_formation.then(|| {
            let placed = rows.iter().zip(heights(rows));
            Phases::new(placed.map(|(row, height)| (&row.composition, row.energy, height)))
        });
        let (shape, examples) = match &phases {
            Some(table) => (inputs::SHAPE, hull_examples(rows, table, rng)),
            None => (describe::SHAPE, regression_examples(rows)),
        };
        let mut rows: Vec<_> = examples.iter().collect();
        let step = Step { rate: self.rate, weight_decay: self.weight_decay, dropout: self.dropout };
        let steps = self.epochs * rows.len() as f32 / BATCH as f32;
        let runs: Vec<_> = (0..self.networks).map(|_| run.steps(steps)).collect();
        let (size, mut next) = (BATCH.min(rows.len()), rows.len());
        let fit = |steps| {
            let mut learner =
                SetLearner::new(SetNetwork::random(shape, &self.member, &self.head, rng));
            for done in steps {
                if next + size > rows.len() {
                    rows.shuffle(rng);
                    next = 0;
                }
                let (rows, mut batch) = (&rows[next..][..size], SetBatch::default());
                next += size;
                for row in rows {
                    inputs::push(&row.composition, row.neighbours.as_ref(), &mut batch);
                }
                learner.learn(&batch, step.scheduled(done), rng, |output| gradient(output, rows));
            }
            learner.network
        };
        let networks = runs.into_iter().map(fit).collect();
        HullModel { networks, phases }
    }
}

/// Of the absolute error in the energy, rounded off near zero.
fn gradient(output: ArrayView2<f32>, rows: &[&Example]) -> Array2<f32> {
    const ROUNDED: f64 = 0.01;
    Array2::from_shape_fn(output.dim(), |(at, _)| {
        let (output, row) = (f64::from(output[[at, 0]]), rows[at]);
        let (base, slope) =
            row.neighbours.as_ref().map_or((0.0, 1.0), |near| (near.energy, near.misfit));
        let miss = base + slope * output - row.energy;
        let miss = match row.kind {
            Kind::Exact => miss,
            Kind::AtMost => miss.max(0.0),
            Kind::AtLeast => miss.min(0.0),
        };
        // The root gives close mixtures, whose errors are small, a say beside the rest.
        ((miss / ROUNDED).clamp(-1.0, 1.0) * slope.sqrt() / rows.len() as f64) as f32
    })
}
