//! How near a composition comes to neutral, as numbers for a model. Quick, and never exhaustive.

use std::sync::LazyLock;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use smallvec::SmallVec;

use super::{NOT_METALS, main_anion, states::states};
use crate::{composition::Reduced, element::Element};

/// The most assignments that are tried. Elements past it keep their likeliest state.
const MAX_TRIED: usize = 128;
const STATES_EACH: usize = 4;
const LANES: usize = 16;
/// Stands for the rarity of a state that the element is not known to take.
const UNHEARD_OF: f32 = 9.0;
/// Charges from -LIMIT to LIMIT have an entry in the table of rarities.
const LIMIT: usize = 9;

struct Ions {
    /// Charge and rarity of the likeliest states, when the element is not and is the main anion.
    likeliest: [Vec<(f32, f32)>; 2],
    rarities: [f32; 2 * LIMIT + 2],
}

static IONS: LazyLock<Vec<Ions>> = LazyLock::new(|| Element::all().map(Ions::new).collect());

impl Ions {
    fn new(element: Element) -> Self {
        let likeliest = [false, true].map(|anion| {
            let allowed = states(element).iter().filter(|state| !anion || state.charge < 0);
            let ions = allowed.map(|state| (f32::from(state.charge), state.rarity()));
            let ions: Vec<_> = ions.take(STATES_EACH).collect();
            if ions.is_empty() { vec![(0.0, UNHEARD_OF)] } else { ions }
        });
        let mut rarities = [UNHEARD_OF; 2 * LIMIT + 2];
        for state in states(element) {
            rarities[LIMIT.saturating_add_signed(state.charge.into())] = state.rarity();
        }
        Self { likeliest, rarities }
    }

    /// The rarity of a mean charge, between those of the whole charges on each side.
    #[inline]
    fn rarity(&self, charge: f32) -> f32 {
        let place = charge + LIMIT as f32;
        let (below, part) = (usize::from(place as u8), place - f32::from(place as u8));
        self.rarities[below] * (1.0 - part) + self.rarities[below + 1] * part
    }
}

/// The net charge an atom and the rarity of each assignment, with room for a vector past the last.
type Assignments = [[f32; MAX_TRIED + LANES]; 2];

/// An element, and the states that are tried for it.
#[derive(Clone, Copy)]
struct Options {
    fraction: f32,
    all: &'static Ions,
    ions: &'static [(f32, f32)],
    /// The number of assignments of the elements before it.
    before: u8,
}

pub struct ChargeSummary {
    options: SmallVec<[Options; 8]>,
    /// The net charge an atom under the assignment that best trades rarity against neutrality.
    net: f32,
    /// Which assignment that is, as a number with one digit an element.
    choice: u8,
    pub features: [f32; Self::FEATURES],
}

impl ChargeSummary {
    pub const FEATURES: usize = 9;
    pub const ELEMENT_FEATURES: usize = 5;

    pub fn new(composition: &Reduced) -> Self {
        let mut summary =
            Self { options: SmallVec::new(), net: 0.0, choice: 0, features: [0.0; _] };
        let (anion, table, atoms) = (main_anion(composition), &*IONS, composition.atoms() as f64);
        dispatch!(Level::new(), simd => {
            let [mut all, mut spare] = [&mut [[0.0; _]; 2], &mut [[0.0; _]; 2]];
            let mut tried = 1;
            for &(element, count) in composition.counts() {
                let (own, fraction) = (&table[element.index()], (f64::from(count) / atoms) as f32);
                let ions = &own.likeliest[usize::from(Some(element) == anion)];
                let ions = &ions[..if tried * ions.len() <= MAX_TRIED { ions.len() } else { 1 }];
                summary.options.push(Options { fraction, all: own, ions, before: tried as u8 });
                extend(simd, all, tried, (fraction, ions), spare);
                (all, spare, tried) = (spare, all, tried * ions.len());
            }
            summary.sum_up(simd, composition, all, tried);
        });
        summary
    }

    #[inline(always)]
    fn sum_up<S: Simd>(&mut self, simd: S, composition: &Reduced, all: &Assignments, tried: usize) {
        let [nets, rarities] = all;
        let (zero, most) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::MAX));
        let (mut neutral, mut neutral_rarity) = (0, f32x16::splat(simd, 2.0 * UNHEARD_OF));
        let (mut lowest, mut highest, mut least, mut best) = (most, -most, most, most);
        let (mut choices, mut best_choices) = (f32x16::from_fn(simd, |lane| lane as f32), zero);
        for first in (0..tried).step_by(LANES) {
            let is_real = choices.simd_lt(tried as f32);
            let net = f32x16::from_slice(simd, &nets[first..][..LANES]);
            let rarity = f32x16::from_slice(simd, &rarities[first..][..LANES]);
            let size = is_real.select(net.abs(), most);
            let is_neutral = size.simd_lt(1e-3);
            neutral += is_neutral.to_bitmask().count_ones();
            neutral_rarity = neutral_rarity.min(is_neutral.select(rarity, most));
            lowest = lowest.min(is_real.select(net, most));
            highest = highest.max(is_real.select(net, -most));
            least = least.min(size);
            let cost = size * 20.0 + rarity;
            best_choices = cost.simd_lt(best).select(choices, best_choices);
            (best, choices) = (best.min(cost), choices + LANES as f32);
        }
        let (lowest, highest, cost) =
            (lowest.reduce_min(), highest.reduce_max(), best.reduce_min());
        self.choice = best.simd_eq(cost).select(best_choices, most).reduce_min() as u8;
        self.net = nets[usize::from(self.choice)];
        self.features = [
            f32::from(!composition.elements().intersects(NOT_METALS)),
            (neutral as f32).sqrt(),
            2.0 - neutral_rarity.reduce_min() / UNHEARD_OF,
            f32::from((lowest < 1e-3) & (highest > -1e-3)),
            least.reduce_min().sqrt(),
            cost.sqrt() / 2.0,
            nets[0] / 2.0,
            lowest / 2.0,
            highest / 2.0,
        ];
    }

    /// For the element in a slot: its state, and the state that it would need to cancel the rest.
    #[inline]
    pub fn of_slot(&self, slot: usize) -> [f32; Self::ELEMENT_FEATURES] {
        let Options { fraction, all, ions, before } = self.options[slot];
        let (charge, rarity) = ions[usize::from(self.choice / before % ions.len() as u8)];
        let needed = (charge - self.net / fraction).clamp(-(LIMIT as f32), LIMIT as f32);
        let shift = (needed - charge).abs().min(2.0);
        [charge / 3.0, rarity / 3.0, needed / 4.0, all.rarity(needed) / 4.0, shift / 2.0]
    }
}

/// Writes each of `tried` assignments again for each state of one more element.
#[inline(always)]
fn extend<S: Simd>(
    simd: S,
    all: &Assignments,
    tried: usize,
    (fraction, ions): (f32, &[(f32, f32)]),
    more: &mut Assignments,
) {
    // Repeating the last state costs less than a loop whose length cannot be predicted.
    for at in (0..STATES_EACH).map(|at| at.min(ions.len() - 1)) {
        let steps = [ions[at].0 * fraction, ions[at].1 * presence(fraction)];
        for first in (0..tried).step_by(LANES) {
            for (kind, step) in steps.into_iter().enumerate() {
                let sums = f32x16::from_slice(simd, &all[kind][first..][..LANES]) + step;
                sums.store_slice(&mut more[kind][at * tried + first..][..LANES]);
            }
        }
    }
}

/// 1 for an element of the compound proper, falling to 0 for a trace.
#[inline]
pub fn presence(fraction: f32) -> f32 {
    (fraction * 25.0).min(1.0)
}

/// The charge and the rarity of each of an element's states other than zero, the likeliest first.
pub fn charges(element: Element) -> impl Iterator<Item = (f32, f32)> + Clone {
    states(element).iter().map(|state| (f32::from(state.charge), state.rarity()))
}
