//! Energy above the convex hull of computed phases.
//!
//! A phase of the table has its own formation energy. Any other composition has that of its
//! neighbours, plus its misfit with them times a slope that a network predicts. An alloy
//! has at most the energy of a random solid solution.

mod alloy;
pub(crate) mod diagram;
pub(crate) mod inputs;
pub(crate) mod phases;
mod simplex;
#[cfg(test)]
mod tests;

use serde::Serialize;
use synthscore_chem::{composition::Reduced, diagnostic::Warning, element::Elements};

use super::{
    describe,
    model::{CHUNK, Share},
};
use crate::ml::{
    artifact::{self, Artifact, ArtifactError},
    card::Card,
    network::set::{SetBatch, SetNetwork},
};
use diagram::{Diagram, MAX_EXACT_ELEMENTS, Rivals};
use phases::Phases;

/// The recipe of a table of phases, with networks for what it lacks.
pub const CONVEX_HULL: &str = "convex-hull";
/// The recipe of networks that give the energy above the hull from a formula alone.
pub const REGRESSION: &str = "ehull";

pub struct HullModel {
    /// Their outputs are averaged.
    pub(crate) networks: Vec<SetNetwork>,
    /// `None` in a regression.
    pub(crate) phases: Option<Phases>,
}

/// Where a composition's formation energy comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum EnergySource {
    /// Density functional theory, by the Materials Project.
    Computed,
    Predicted,
}

/// A composition against the hull. Energies are in eV/atom, to five places.
#[derive(Clone, Debug, PartialEq)]
pub struct Stability {
    pub ehull: f64,
    pub source: EnergySource,
    /// A regression gives neither this nor the decomposition.
    pub formation_energy: Option<f64>,
    pub decomposition: Option<Vec<Share>>,
}

impl Stability {
    fn new(energy: f64, hull: f64, source: EnergySource, decomposition: Vec<Share>) -> Self {
        Self {
            ehull: rounded((energy - hull).max(0.0)),
            source,
            formation_energy: Some(rounded(energy)),
            decomposition: Some(decomposition),
        }
    }
}

/// Adding zero turns -0 into 0.
fn rounded(energy: f64) -> f64 {
    (energy * 1e5).round() / 1e5 + 0.0
}

impl HullModel {
    pub fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let (networks, phases): (Vec<SetNetwork>, Option<Phases>) = match &*artifact.card.recipe {
            CONVEX_HULL => artifact.weights().map(|(networks, table)| (networks, Some(table)))?,
            REGRESSION => (artifact.weights()?, None),
            _ => Default::default(),
        };
        if networks.is_empty() {
            return Err(ArtifactError::Malformed("it gives no energy above the hull".into()));
        }
        let shape = if phases.is_some() { inputs::SHAPE } else { describe::SHAPE };
        networks.iter().try_for_each(|network| network.check(shape))?;
        phases.iter().try_for_each(Phases::check)?;
        Ok(Self { networks, phases })
    }

    /// The bytes of this model's file.
    pub fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        match &self.phases {
            Some(phases) => artifact::encode(card, &(&self.networks, phases)),
            None => artifact::encode(card, &self.networks),
        }
    }

    /// The energy of each composition's most stable form, in eV/atom.
    pub fn ehull(&self, compositions: &[Reduced]) -> Vec<f64> {
        self.stability(compositions).iter().map(|stability| stability.ehull).collect()
    }

    pub fn stability(&self, compositions: &[Reduced]) -> Vec<Stability> {
        let chunks = compositions.chunks(CHUNK);
        match &self.phases {
            Some(phases) => {
                let mut diagram = Diagram::new(phases);
                chunks.flat_map(|chunk| self.place(chunk, phases, &mut diagram)).collect()
            }
            None => chunks.flat_map(|chunk| self.regress(chunk)).collect(),
        }
    }

    fn place(&self, chunk: &[Reduced], phases: &Phases, diagram: &mut Diagram) -> Vec<Stability> {
        use EnergySource::{Computed, Predicted};
        let (mut batch, mut waiting) = (SetBatch::default(), Vec::new());
        let place = |(at, composition): (usize, &Reduced)| {
            let own = phases.find(composition);
            if composition.counts().len() == 1 || own.is_some_and(|own| own.height == 0) {
                let energy = own.map_or(0.0, |own| own.energy);
                let itself = Share { formula: composition.clone(), share: 1.0 };
                return Stability::new(energy, energy, Computed, vec![itself]);
            }
            let rivals = if own.is_some() { Rivals::Stable } else { Rivals::StableAndNear };
            let hull = diagram.hull(composition, rivals);
            let (floor, products) = (hull.energy, diagram.decomposition(composition, &hull));
            if let Some(own) = own {
                return Stability::new(own.energy, floor, Computed, products);
            }
            let neighbours = diagram.neighbours(composition, hull);
            inputs::push(composition, Some(&neighbours), &mut batch);
            waiting.push((at, neighbours));
            Stability::new(floor, floor, Predicted, products)
        };
        let mut placed: Vec<_> = chunk.iter().enumerate().map(place).collect();
        for ((at, near), slope) in waiting.iter().zip(self.predict(&batch, waiting.len())) {
            let energy = near.energy + near.misfit * slope;
            let energy =
                alloy::energy(&chunk[*at], phases).map_or(energy, |alloy| alloy.min(energy));
            placed[*at].formation_energy = Some(rounded(energy));
            placed[*at].ehull = rounded((energy - near.hull_energy).max(0.0));
        }
        placed
    }

    fn regress(&self, chunk: &[Reduced]) -> Vec<Stability> {
        let mut batch = SetBatch::default();
        chunk.iter().for_each(|composition| inputs::push(composition, None, &mut batch));
        // An element's most stable form is on the hull by definition.
        let stability = |(mean, composition): (f64, &Reduced)| Stability {
            ehull: if composition.counts().len() == 1 { 0.0 } else { (mean * 1e4).round() / 1e4 },
            source: EnergySource::Predicted,
            formation_energy: None,
            decomposition: None,
        };
        self.predict(&batch, chunk.len()).into_iter().zip(chunk).map(stability).collect()
    }

    /// The networks' mean output for each row. In a regression, none counts as under zero.
    fn predict(&self, batch: &SetBatch, rows: usize) -> Vec<f64> {
        let floor = if self.phases.is_some() { f32::MIN } else { 0.0 };
        let mut sums = vec![0.0; rows];
        for network in self.networks.iter().filter(|_| rows > 0) {
            for (sum, output) in sums.iter_mut().zip(network.forward(batch).output()) {
                *sum += f64::from(output.max(floor));
            }
        }
        sums.iter().map(|sum| sum / self.networks.len() as f64).collect()
    }

    /// Says so if the table cannot speak for a composition.
    pub(super) fn domain_warning(&self, composition: &Reduced) -> Option<Warning> {
        const WITHOUT_PHASES: Elements = Elements::of("He Ne Ar Kr Po At Rn Fr Ra");
        let detail = match composition.counts().len() {
            _ if self.phases.is_none() => return None,
            size if size > MAX_EXACT_ELEMENTS => {
                "With over 16 elements, the hull is that of the binary phases alone."
            }
            2.. if composition.elements().intersects(WITHOUT_PHASES) => {
                "No compound of one of these elements has a computed energy, so ehull is a guess."
            }
            _ => return None,
        };
        Some(Warning::new("outside_domain", detail))
    }
}
