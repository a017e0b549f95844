//! How near a composition comes to neutral, as numbers for a model. Quick, and never exhaustive.

use std::sync::LazyLock;

use super::{is_metal, main_anion, states::states};
use crate::{composition::Reduced, element::Element};

/// The most assignments that are tried. Elements past it keep their likeliest state.
const MAX_TRIED: usize = 128;
const STATES_EACH: usize = 4;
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
    fn rarity(&self, charge: f32) -> f32 {
        let place = charge + LIMIT as f32;
        let (below, part) = (place as usize, place - place as u8 as f32);
        self.rarities[below] * (1.0 - part) + self.rarities[below + 1] * part
    }
}

pub struct ChargeSummary {
    anion: Option<Element>,
    /// The net charge an atom under the assignment that best trades rarity against neutrality.
    net: f32,
    /// Which assignment that is, as a number with one digit an element.
    choice: usize,
    pub features: [f32; Self::FEATURES],
}

impl ChargeSummary {
    pub const FEATURES: usize = 9;
    pub const ELEMENT_FEATURES: usize = 5;

    pub fn new(composition: &Reduced) -> Self {
        let mut summary =
            Self { anion: main_anion(composition), net: 0.0, choice: 0, features: [0.0; _] };
        let (mut nets, mut rarities) = ([0.0f32; MAX_TRIED], [0.0f32; MAX_TRIED]);
        let mut tried = 1;
        for (fraction, _, ions) in summary.options(composition) {
            for (at, &(charge, rarity)) in ions.iter().enumerate().rev() {
                for from in 0..tried {
                    nets[at * tried + from] = nets[from] + charge * fraction;
                    rarities[at * tried + from] = rarities[from] + rarity * presence(fraction);
                }
            }
            tried *= ions.len();
        }
        let (mut neutral, mut neutral_rarity) = (0.0f32, 2.0 * UNHEARD_OF);
        let (mut lowest, mut highest, mut least, mut best) =
            (f32::MAX, f32::MIN, f32::MAX, f32::MAX);
        for (choice, (&net, &rarity)) in nets.iter().zip(&rarities).take(tried).enumerate() {
            if net.abs() < 1e-3 {
                neutral += 1.0;
                neutral_rarity = neutral_rarity.min(rarity);
            }
            (lowest, highest, least) = (lowest.min(net), highest.max(net), least.min(net.abs()));
            let cost = rarity + 20.0 * net.abs();
            if cost < best {
                (best, summary.net, summary.choice) = (cost, net, choice);
            }
        }
        summary.features = [
            f32::from(composition.counts().iter().all(|&(element, _)| is_metal(element))),
            neutral.sqrt(),
            2.0 - neutral_rarity / UNHEARD_OF,
            f32::from(lowest < 1e-3 && highest > -1e-3),
            least.sqrt(),
            best.sqrt() / 2.0,
            nets[0] / 2.0,
            lowest / 2.0,
            highest / 2.0,
        ];
        summary
    }

    /// For each element in turn: its state, and the state that it would need to cancel the rest.
    pub fn by_element(
        &self,
        composition: &Reduced,
    ) -> impl Iterator<Item = [f32; Self::ELEMENT_FEATURES]> {
        let mut choice = self.choice as u32;
        self.options(composition).map(move |(fraction, all, ions)| {
            let (charge, rarity) = ions[(choice % ions.len() as u32) as usize];
            choice /= ions.len() as u32;
            let needed = (charge - self.net / fraction).clamp(-(LIMIT as f32), LIMIT as f32);
            let shift = (needed - charge).abs().min(2.0);
            [charge / 3.0, rarity / 3.0, needed / 4.0, all.rarity(needed) / 4.0, shift / 2.0]
        })
    }

    /// Each element's atomic fraction, its table, and the states that are tried for it.
    fn options<'a>(
        &self,
        composition: &'a Reduced,
    ) -> impl Iterator<Item = (f32, &'static Ions, &'static [(f32, f32)])> + use<'a> {
        let (anion, table, mut tried) = (self.anion, &*IONS, 1);
        composition.fractions().map(move |(element, fraction)| {
            let all = &table[element.index()];
            let ions = &all.likeliest[usize::from(Some(element) == anion)];
            let room = if tried * ions.len() <= MAX_TRIED { ions.len() } else { 1 };
            tried *= room;
            (fraction as f32, all, &ions[..room])
        })
    }
}

/// 1 for an element of the compound proper, falling to 0 for a trace.
pub fn presence(fraction: f32) -> f32 {
    (fraction * 25.0).min(1.0)
}

/// The charge and the rarity of each of an element's states other than zero, the likeliest first.
pub fn charges(element: Element) -> impl Iterator<Item = (f32, f32)> + Clone {
    states(element).iter().map(|state| (f32::from(state.charge), state.rarity()))
}
