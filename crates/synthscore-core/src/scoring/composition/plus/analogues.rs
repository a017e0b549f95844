//! The known compositions nearest to a formula, found by probing the catalogue.

use serde::Serialize;
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    catalogue::Catalogue,
    host::{Host, exchange_cost},
};

const SHOWN: usize = 5;
/// Formulas with more elements are probed only through their host.
const MAX_ELEMENTS: usize = 8;
/// The most other ratios that are probed for each known size of formula.
const RATIO_PROBES: u32 = 256;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Analogue {
    pub formula: Reduced,
    pub relation: Relation,
    /// The share of atoms that differ, each weighted by how unusual the change is. 0 is nearest.
    pub distance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// The formula is this compound with dopants, shared sites or vacancies.
    Host,
    /// The same counts as the formula or its host, with one or two elements replaced.
    Substitution,
    /// The same elements as the formula or its host, in another ratio.
    Stoichiometry,
}

/// The nearest first. The composition itself is never among them.
pub fn analogues(composition: &Reduced, catalogue: &Catalogue) -> Vec<Analogue> {
    let mut probe = Probe { catalogue, found: Vec::new() };
    probe.around(composition, 0.0);
    if let Some(host) = Host::find(composition, 2, catalogue) {
        let distance = host.substitution + host.misfit;
        let host = Reduced::from_counts(host.sites);
        probe.add(host.clone(), Relation::Host, distance);
        probe.around(&host, distance);
    }
    probe.found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
    let mut nearest: Vec<Analogue> = Vec::new();
    for analogue in probe.found.into_iter().filter(|found| found.formula != *composition) {
        if nearest.len() < SHOWN && nearest.iter().all(|shown| shown.formula != analogue.formula) {
            nearest.push(analogue);
        }
    }
    nearest
}

struct Probe<'a> {
    catalogue: &'a Catalogue,
    found: Vec<Analogue>,
}

impl Probe<'_> {
    /// Keeps a candidate if it is known.
    fn add(&mut self, formula: Reduced, relation: Relation, distance: f32) {
        if self.catalogue.contains(formula.counts()) {
            let distance = (distance * 1e4).round() / 1e4;
            self.found.push(Analogue { formula, relation, distance });
        }
    }

    fn around(&mut self, start: &Reduced, distance: f32) {
        if start.counts().len() > MAX_ELEMENTS {
            return;
        }
        let before = self.found.len();
        self.substitutions(start, distance);
        self.ratios(start, distance);
        if self.found.len() - before >= SHOWN {
            return;
        }
        for (slot, (element, fraction)) in start.fractions().enumerate() {
            for other in Element::all().filter(|&other| start.counts().iter().all(|s| s.0 != other))
            {
                let cost = fraction as f32 * exchange_cost(self.catalogue, element, other);
                self.substitutions(&replaced(start, slot, other), distance + cost);
            }
        }
    }

    fn substitutions(&mut self, start: &Reduced, distance: f32) {
        let catalogue = self.catalogue;
        for (slot, (element, fraction)) in start.fractions().enumerate() {
            for other in catalogue.fillers(start.counts(), slot).filter(|&other| other != element) {
                let cost = fraction as f32 * exchange_cost(catalogue, element, other);
                self.add(replaced(start, slot, other), Relation::Substitution, distance + cost);
            }
        }
    }

    /// For each largest count that the system is known with, probes the counts near our ratio.
    fn ratios(&mut self, start: &Reduced, distance: f32) {
        let own = start.counts();
        let largest = own.iter().map(|slot| slot.1).max().unwrap_or(1);
        let width = f64::from(RATIO_PROBES).powf(1.0 / own.len() as f64).round() as u32;
        let mut counts = own.to_vec();
        for scale in self.catalogue.system(own.iter().map(|slot| slot.0)).entries() {
            let scale = scale.value() as u32;
            let width = width.min(scale);
            let first = |count: u32| {
                let centre = f64::from(count) * f64::from(scale) / f64::from(largest);
                ((centre - f64::from(width) / 2.0).ceil() as u32).clamp(1, scale + 1 - width.max(1))
            };
            for mut digits in 0..width.pow(own.len() as u32) {
                for (slot, &(_, count)) in counts.iter_mut().zip(own) {
                    slot.1 = first(count) + digits % width;
                    digits /= width;
                }
                if counts != own && self.catalogue.contains(&counts) {
                    let other = Reduced::from_counts(counts.iter().copied());
                    let gaps =
                        other.fractions().zip(start.fractions()).map(|(a, b)| (a.1 - b.1).abs());
                    let distance = distance + gaps.sum::<f64>() as f32;
                    self.add(other, Relation::Stoichiometry, distance);
                }
            }
        }
    }
}

fn replaced(start: &Reduced, slot: usize, element: Element) -> Reduced {
    let counts = start.counts().iter().enumerate();
    Reduced::from_counts(
        counts.map(|(at, &(e, count))| (if at == slot { element } else { e }, count)),
    )
}
