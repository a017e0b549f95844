//! How a set of precursors is fired: the temperature, and the atmosphere.

use serde::{Deserialize, Serialize};
use synthscore_chem::element::{Element, Elements};

use super::{
    answer::{Atmosphere, Method, Temperature},
    candidates::{self, Candidate},
    neighbours::Neighbourhood,
    precursor::Kind,
    target::{Class, Target, amount_of},
};
use crate::{
    ml::network::{Batch, Network},
    scoring::composition::elements::{FAMILIES, PROPERTIES, family, properties},
};

/// The atmospheres that the networks choose among. The others follow from the reaction.
pub const ATMOSPHERES: [Atmosphere; 4] =
    [Atmosphere::Air, Atmosphere::O2, Atmosphere::Inert, Atmosphere::Reducing];
/// The first outputs are these quantiles of the temperature.
pub const QUANTILES: [f32; 3] = [0.1, 0.5, 0.9];
pub const OUTPUTS: usize = QUANTILES.len() + ATMOSPHERES.len();

const SHARES: usize = candidates::SPARSE;
const FAMILY_SHARES: usize = SHARES + Element::COUNT;
pub const SPARSE: usize = FAMILY_SHARES + FAMILIES;
/// Averages over the neighbours: broad, sharp, and sharp among those from the same precursors.
const AVERAGES: usize = 3;
pub const DENSE: usize = AVERAGES * (6 + ATMOSPHERES.len()) + PROPERTIES + 9;

/// No synthesis is fired outside this range, in °C.
pub const CELSIUS: std::ops::RangeInclusive<f32> = 100.0..=3000.0;

/// The say of a firing from another kind of precursor, and of one by another method.
const OTHER_ROUTE: f32 = 0.3;
const OTHER_METHOD: f32 = 0.2;
/// The highest temperature under ammonia, in °C.
const AMMONOLYSIS: f32 = 950.0;

/// Their oxides do not react with ammonia until it is far hotter.
const REFRACTORY: Elements = Elements::of("B Al Si");

/// A temperature as the networks see it.
pub fn scaled(celsius: f32) -> f32 {
    (celsius - 1050.0) / 300.0
}

fn unscaled(value: f32) -> f32 {
    1050.0 + 300.0 * value
}

#[derive(Clone, Default)]
struct Average {
    /// Temperatures, each with its weight.
    firings: Vec<(f32, f32)>,
    atmospheres: [f32; ATMOSPHERES.len()],
}

impl Average {
    fn inputs(mut self) -> impl Iterator<Item = f32> {
        let moment = |power| self.firings.iter().map(|own| own.1 * own.0.powi(power)).sum::<f32>();
        let weight = moment(0) + 1e-12;
        let mean = moment(1) / weight;
        let spread = (moment(2) / weight - mean * mean).max(0.0).sqrt();
        self.firings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let [low, median, high] =
            [0.25, 0.5, 0.75].map(|share| quantile(&self.firings, share).unwrap_or(0.0));
        let stated = self.atmospheres.iter().sum::<f32>() + 0.2 * weight;
        let support = (weight + 1e-6).ln() / 6.0 + 1.0;
        [mean, spread, low, median, high, support]
            .into_iter()
            .chain(self.atmospheres.map(|votes| votes / stated))
    }
}

/// Of values in order, each with its weight.
pub fn quantile(sorted: &[(f32, f32)], share: f32) -> Option<f32> {
    let mut left = share * sorted.iter().map(|own| own.1).sum::<f32>();
    let reached = sorted.iter().find(|own| {
        left -= own.1;
        left <= 0.0
    });
    reached.map(|own| own.0)
}

/// The lowest, the mean and the highest of the firings that each main element's neighbours had.
fn by_element(near: &Neighbourhood) -> [f32; 3] {
    let (mut lowest, mut mean, mut highest) = (3.0f32, 0.0, -3.0f32);
    for (slot, neighbours) in
        near.target.slots.iter().zip(&near.by_slot).filter(|own| own.0.weight > 0.0)
    {
        let fired = neighbours.iter().filter_map(|own| {
            Some((near.index.temperatures[own.target as usize]?, own.weights()[0]))
        });
        let (sum, weight) = fired.fold((0.0, 1e-6), |(sum, total), (value, weight)| {
            (sum + weight * value, total + weight)
        });
        mean += slot.share * sum / weight;
        if slot.share > 0.05 {
            (lowest, highest) = (lowest.min(sum / weight), highest.max(sum / weight));
        }
    }
    [lowest, mean, highest]
}

/// One row of inputs.
pub struct Inputs {
    dense: [f32; DENSE],
    sparse: Vec<(usize, f32)>,
}

impl Inputs {
    pub fn new(near: &Neighbourhood, candidate: &Candidate, method: Method) -> Self {
        let target = near.target;
        let mut averages: [Average; AVERAGES] = Default::default();
        for example in &near.examples {
            let kinship = if example.assignment.route == candidate.assignment.route {
                1.0
            } else {
                OTHER_ROUTE
            };
            let [broad, sharp] = example.neighbour.weights();
            let weights = [broad, sharp, f32::from(example.agrees(&candidate.sources)) * sharp];
            let damping = (example.usage.records.len() as f32).sqrt();
            for &at in &example.usage.records {
                let record = &near.corpus.stored.records[at as usize];
                let kinship = kinship * if record.method == method { 1.0 } else { OTHER_METHOD };
                let atmosphere = ATMOSPHERES.iter().position(|&own| Some(own) == record.atmosphere);
                for (average, weight) in averages.iter_mut().zip(weights).filter(|own| own.1 > 0.0)
                {
                    let weight = weight * kinship * near.corpus.weights[at as usize] / damping;
                    average.firings.extend(record.celsius.map(|own| (scaled(own.into()), weight)));
                    atmosphere.inspect(|&at| average.atmospheres[at] += weight);
                }
            }
        }
        let others = || target.slots.iter().filter(|slot| slot.element != Element::O);
        let mut mean = [0.0; PROPERTIES];
        for slot in others() {
            mean.iter_mut()
                .zip(properties(slot.element))
                .for_each(|(mean, own)| *mean += slot.share * own);
        }
        let [given_up, taken_up] = candidate.redox(target);
        let size = target.slots.len() as f32 / 2.0 - 2.0;
        let whole = [
            near.nearest(),
            near.least_covered(),
            4.0 * target.oxygen_share() - 2.0,
            size,
            given_up,
            taken_up,
        ];
        let mut values = averages
            .into_iter()
            .flat_map(Average::inputs)
            .chain(by_element(near))
            .chain(mean)
            .chain(whole);
        let shares = others().flat_map(|slot| {
            [SHARES + slot.element.index(), FAMILY_SHARES + family(slot.element)]
                .map(|input| (input, 3.0 * slot.share))
        });
        Self {
            dense: std::array::from_fn(|_| values.next().expect("there are this many inputs")),
            sparse: candidate.sparse(target, method).chain(shares).collect(),
        }
    }

    pub fn push_to(&self, batch: &mut Batch) {
        batch.push(&self.dense, self.sparse.iter().copied());
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Conditions {
    pub networks: Vec<Network>,
    /// What the interval is stretched by, to cover 80% on systems that the networks never saw.
    pub stretch: f32,
}

/// How far the interval reaches below and above the median, before it is stretched.
pub fn margins(&[low, middle, high, ..]: &[f32; OUTPUTS]) -> [f32; 2] {
    [middle - low, high - middle].map(|margin| margin.max(0.05))
}

impl Conditions {
    /// For each row, the mean of the networks' outputs.
    pub fn outputs(&self, batch: &Batch) -> Vec<[f32; OUTPUTS]> {
        let mut means = vec![[0.0; OUTPUTS]; batch.len()];
        for network in &self.networks {
            let pass = network.forward(batch);
            let outputs = means.as_flattened_mut().iter_mut().zip(pass.output());
            outputs.for_each(|(mean, own)| *mean += own / self.networks.len() as f32);
        }
        means
    }

    pub fn predict(
        &self,
        near: &Neighbourhood,
        candidate: &Candidate,
        method: Method,
    ) -> (Temperature, Atmosphere) {
        let mut batch = Batch::default();
        Inputs::new(near, candidate, method).push_to(&mut batch);
        let outputs = self.outputs(&batch)[0];
        let ([_, middle, _, atmospheres @ ..], [below, above]) = (outputs, margins(&outputs));
        let atmosphere = atmosphere(near.target, candidate, atmospheres);
        // The papers have next to no ammonolysis, and ammonia cracks when it is much hotter.
        let is_capped =
            atmosphere == Atmosphere::NH3 && !near.target.elements.intersects(REFRACTORY);
        let middle = if is_capped { middle.min(scaled(AMMONOLYSIS)) } else { middle };
        let (own_shift, own_atmosphere) = from_notebook(near, candidate, unscaled(middle));
        let celsius = |value: f32| {
            let celsius = unscaled(middle + self.stretch * value) + own_shift;
            10 * (celsius.clamp(*CELSIUS.start(), *CELSIUS.end()) / 10.0).round() as u32
        };
        let temperature =
            Temperature { celsius: celsius(0.0), low: celsius(-below), high: celsius(above) };
        (temperature, own_atmosphere.unwrap_or(atmosphere))
    }
}

/// A lab's own firing of a close relative from the same precursors outweighs the literature.
/// Gives the change to `celsius`, and the lab's atmosphere if it made the very same target.
fn from_notebook(
    near: &Neighbourhood,
    candidate: &Candidate,
    celsius: f32,
) -> (f32, Option<Atmosphere>) {
    let Some(example) = near.own.iter().find(|own| own.agrees(&candidate.sources)) else {
        return (0.0, None);
    };
    let records = example.usage.records.iter().map(|&at| &near.corpus.stored.records[at as usize]);
    let records = records.filter(|record| record.is_own);
    let shifts: Vec<_> =
        records.clone().filter_map(|own| Some(f32::from(own.celsius?) - celsius)).collect();
    let shift = shifts.iter().sum::<f32>() / shifts.len().max(1) as f32;
    let atmosphere = records.filter_map(|record| record.atmosphere).next_back();
    (example.neighbour.similarity.powi(16) * shift, atmosphere.filter(|_| example.is_same_target()))
}

/// The likeliest atmosphere of those in which the reaction can happen.
fn atmosphere(
    target: &Target,
    candidate: &Candidate,
    scores: [f32; ATMOSPHERES.len()],
) -> Atmosphere {
    /// Heat alone does not reduce the oxides of the first, as it does those of the second.
    const HARD_TO_REDUCE: Elements = Elements::of("Ti V Nb Ta Mo W Fe Eu");
    const EASY_TO_REDUCE: Elements =
        Elements::of("Cr Mn Co Ni Cu Ru Rh Pd Ag Ir Pt Au Hg Tl Pb Sb Pr Tb");
    /// With none of the elements that can change their charge, an oxide needs no special gas.
    const OTHERS: Elements = Elements::of("Ce Sm Yb Sn Bi Re Os Tc Te Se As U Np Pu N C");
    let gases = candidate.reaction.gases;
    match () {
        () if gases.nh3 < 0.0 => return Atmosphere::NH3,
        () if gases.co2 < 0.0 => return Atmosphere::CO2,
        () if gases.h2 < 0.0 => return Atmosphere::H2,
        () if gases.n2 < 0.0 || target.class == Class::Nitride => return Atmosphere::N2,
        () if target.class.is_oxide() => {}
        () if target.class == Class::MixedAnion && gases.o2 > 0.0 => return Atmosphere::Reducing,
        () if target.elements.contains(Element::N)
            && !candidate.kinds.contains(&Kind::Ammonium) =>
        {
            return Atmosphere::N2;
        }
        () => return Atmosphere::Inert,
    }
    let reduction = candidate.reduction.unwrap_or_default();
    let reducible = amount_of(&target.composition, HARD_TO_REDUCE);
    let is_reduced = reducible > 0.0
        && reduction > 0.15 * reducible
        && !target.elements.intersects(EASY_TO_REDUCE);
    let allowed = match () {
        () if is_reduced => 3..4,
        () if !target.elements.intersects(HARD_TO_REDUCE.union(EASY_TO_REDUCE).union(OTHERS)) => {
            0..1
        }
        () if reduction < -0.02 * target.amount(Element::O) => 0..2,
        // A little oxygen can come from the carbon dioxide and water that are given off.
        () if reduction < 0.0 && -2.0 * gases.o2 > gases.co2 + gases.h2o => 0..2,
        () => 0..4,
    };
    allowed
        .max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
        .map_or(Atmosphere::Air, |at| ATMOSPHERES[at])
}
