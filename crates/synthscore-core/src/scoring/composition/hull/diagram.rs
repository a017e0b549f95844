//! A composition among the phases of its elements: the hull under it, and its nearest neighbours.

use smallvec::SmallVec;
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    phases::{Phase, Phases},
    simplex::{Columns, Mixture},
};
use crate::scoring::composition::model::Share;

/// With more elements than this, only binary phases compete, which bounds the work.
pub const MAX_EXACT_ELEMENTS: usize = 16;
/// What it costs a neighbour, in eV/atom, to differ in all of its atoms.
const PRICE_OF_DISTANCE: f64 = 1.0;
/// An unstable phase is a neighbour up to this height, in meV/atom, and up to this distance.
const NEAR: (u16, f64) = (250, 0.25);
/// The misfit of an exchange between the likest elements, beside 1 for the least alike.
const LEAST_MISFIT: f64 = 0.02;

/// Which phases of the table take part.
#[derive(Clone, Copy, PartialEq)]
pub enum Rivals {
    /// Those on the hull, which is enough to find it.
    Stable,
    /// Also those that can be neighbours.
    StableAndNear,
    /// Every phase but the composition's own, without which others can come onto the hull.
    AllOthers,
}

/// The lowest mixture of phases at a composition.
pub struct Hull {
    /// Its formation energy, in eV/atom.
    pub energy: f64,
    mixture: Mixture,
}

/// The mixture that is both low in energy and made of phases like the composition: LiFePO4 and
/// LiMnPO4 for LiFe0.5Mn0.5PO4. Towards a computed phase, it becomes that phase alone.
pub struct Neighbours {
    pub energy: f64,
    /// The share of atoms that differ between the composition and a neighbour, on average.
    pub distance: f64,
    /// The same, with each exchange of atoms weighted by how unlike the two elements are.
    pub misfit: f64,
    /// For each element: its chemical potential on the hull, its part of `distance`, and the share
    /// of the neighbours that hold it.
    pub by_element: SmallVec<[[f64; 3]; 8]>,
    pub hull_energy: f64,
    /// As `distance`, for the phases of the hull.
    pub hull_distance: f64,
    pub nearest: f64,
    pub largest_share: f64,
    /// How many other phases have exactly these elements.
    pub in_system: usize,
}

/// Reused from one composition to the next, to save allocations.
pub struct Diagram<'a> {
    table: &'a Phases,
    fractions: Vec<f64>,
    columns: Columns,
    /// One for each column after the pure elements.
    phases: Vec<Phase<'a>>,
    energies: Vec<f64>,
    distances: Vec<f64>,
    in_system: usize,
}

impl<'a> Diagram<'a> {
    pub fn new(table: &'a Phases) -> Self {
        let (fractions, energies, distances) = Default::default();
        let (columns, phases) = Default::default();
        Self { table, fractions, columns, phases, energies, distances, in_system: 0 }
    }

    /// Gathers the phases of a composition's elements, and finds the hull under it.
    pub fn hull(&mut self, composition: &Reduced, rivals: Rivals) -> Hull {
        self.gather(composition, rivals);
        let mut mixture = Mixture::of_elements(&self.fractions);
        mixture.minimise(&self.columns, &self.energies);
        Hull { energy: mixture.mean(|column| self.energies[column]), mixture }
    }

    fn gather(&mut self, composition: &Reduced, rivals: Rivals) {
        let Self { table, fractions, columns, phases, energies, distances, in_system } = self;
        let size = composition.counts().len();
        fractions.clear();
        fractions.extend(composition.fractions().map(|slot| slot.1));
        columns.reset(size);
        phases.clear();
        energies.clear();
        energies.resize(size, 0.0);
        distances.clear();
        distances.extend(fractions.iter().map(|fraction| 1.0 - fraction));
        *in_system = 0;
        let most = if size <= MAX_EXACT_ELEMENTS { size } else { 2 };
        table.within(composition, most, &mut |system, slots| {
            let is_own = slots.len() == size;
            let missing = 1.0 - slots.iter().map(|&slot| fractions[slot]).sum::<f64>();
            let highest = match rivals {
                Rivals::AllOthers => u16::MAX,
                Rivals::StableAndNear if missing <= NEAR.1 => NEAR.0,
                _ => 0,
            };
            if is_own {
                *in_system = system.phases().filter(|p| !p.has_counts_of(composition)).count();
            }
            for phase in system.phases().take_while(|phase| phase.height <= highest) {
                let unit =
                    f64::from(phase.counts.iter().map(|&n| u32::from(n)).sum::<u32>()).recip();
                let own = slots.iter().zip(phase.counts).map(|(&at, &n)| (at, f64::from(n) * unit));
                let shared =
                    |(slot, x): (usize, f64)| if x < fractions[slot] { x } else { fractions[slot] };
                let distance = 1.0 - own.clone().map(shared).sum::<f64>();
                let takes_part = match rivals {
                    Rivals::AllOthers => !(is_own && phase.has_counts_of(composition)),
                    _ => phase.height == 0 || distance <= NEAR.1,
                };
                if takes_part {
                    columns.push(own);
                    phases.push(phase);
                    energies.push(phase.energy);
                    distances.push(distance);
                }
            }
        });
    }

    /// The phases of the hull that was found last, the largest share first.
    pub fn decomposition(&self, composition: &Reduced, hull: &Hull) -> Vec<Share> {
        let counts = composition.counts();
        let product = |(column, share): (usize, f64)| Share {
            formula: match column.checked_sub(counts.len()) {
                Some(phase) => self.phases[phase].formula(),
                None => Reduced::from_counts([(counts[column].0, 1)]),
            },
            share: (share * 1e9).round() / 1e9,
        };
        let mut products: Vec<_> = hull.mixture.parts().map(product).collect();
        products.retain(|product| product.share > 0.0);
        products
            .sort_by(|a, b| b.share.total_cmp(&a.share).then_with(|| a.formula.cmp(&b.formula)));
        products
    }

    /// Goes on from the hull that was found last.
    pub fn neighbours(
        &self,
        composition: &Reduced,
        Hull { energy: hull_energy, mut mixture }: Hull,
    ) -> Neighbours {
        let Self { fractions, columns, energies, distances, .. } = self;
        let potentials = mixture.potentials(energies);
        let hull_distance = mixture.mean(|column| distances[column]);
        let costs = energies.iter().zip(distances).map(|(e, d)| e + PRICE_OF_DISTANCE * d);
        mixture.minimise(columns, &costs.collect::<Vec<_>>());
        let by_element = fractions.iter().enumerate().map(|(slot, &fraction)| {
            let held =
                |column| columns.get(column).iter().find(|e| e.0 == slot).map_or(0.0, |e| e.1);
            let distance = mixture.mean(|column| (held(column) - fraction).abs()) / 2.0;
            [potentials[slot], distance, mixture.mean(|column| f64::from(held(column) > 0.0))]
        });
        Neighbours {
            energy: mixture.mean(|column| energies[column]),
            distance: mixture.mean(|column| distances[column]),
            misfit: mixture.mean(|column| self.misfit(composition, column)),
            by_element: by_element.collect(),
            hull_energy,
            hull_distance,
            nearest: mixture.parts().map(|part| distances[part.0]).fold(1.0, f64::min),
            largest_share: mixture.parts().map(|part| part.1).fold(0.0, f64::max),
            in_system: self.in_system,
        }
    }

    /// Pairs each element that a column has too much of with the likest that it lacks, and back.
    fn misfit(&self, composition: &Reduced, column: usize) -> f64 {
        let mut gaps: SmallVec<[_; 8]> = composition.fractions().collect();
        self.columns.get(column).iter().for_each(|&(slot, held)| gaps[slot].1 -= held);
        let cost = |&(element, gap): &(Element, f64)| {
            // Each partner, the likest first, takes as much of the gap as it has room for.
            let partners = gaps.iter().filter(|other| other.1 * gap < 0.0);
            let mut partners: SmallVec<[_; 8]> = partners
                .map(|other| (self.table.unlikeness(element, other.0), other.1.abs()))
                .collect();
            partners.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            let mut left = gap.abs();
            let take = |&(unlikeness, room): &(f64, f64)| {
                let taken = left.min(room);
                left -= taken;
                taken * (LEAST_MISFIT + unlikeness * unlikeness)
            };
            partners.iter().map(take).sum::<f64>()
        };
        gaps.iter().map(cost).sum::<f64>() / 2.0
    }
}
