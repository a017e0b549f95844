//! The energy of a random solid solution of metals, as a regular solution.
//!
//! The table has next to no disordered alloys, so the networks cannot learn this.

use synthscore_chem::{charge::is_metal, composition::Reduced, element::Elements};

use super::{
    diagram::MAX_EXACT_ELEMENTS,
    phases::{Phase, Phases},
};

/// A random alloy has half as many unlike neighbours as an ordered one of equal shares.
const DISORDER: f64 = 0.5;
/// More dilute phases say too little about how two elements mix.
const LEAST_SHARE: f64 = 0.2;

/// The formation energy in eV/atom, if the table has a phase for each pair of the elements.
pub fn energy(composition: &Reduced, table: &Phases) -> Option<f64> {
    const METALLOIDS: Elements = Elements::of("Si Ge Sb");
    let (counts, atoms) = (composition.counts(), composition.atoms() as f64);
    let is_alloy = counts.iter().all(|slot| is_metal(slot.0) || METALLOIDS.contains(slot.0));
    if !is_alloy || counts.len() > MAX_EXACT_ELEMENTS {
        return None;
    }
    let (mut energy, mut pairs) = (0.0, 0);
    table.within(composition, 2, &mut |system, slots| {
        if let Some(lowest) = system.phases().filter_map(interaction).min_by(f64::total_cmp) {
            let shares: f64 = slots.iter().map(|&slot| f64::from(counts[slot].1) / atoms).product();
            energy += shares * lowest.max(DISORDER * lowest);
            pairs += 1;
        }
    });
    (2 * pairs == counts.len() * (counts.len() - 1)).then_some(energy)
}

/// A binary phase's energy over the product of its two fractions.
fn interaction(phase: Phase) -> Option<f64> {
    let [a, b] = [0, 1].map(|slot| f64::from(phase.counts[slot]));
    (a.min(b) >= LEAST_SHARE * (a + b)).then(|| phase.energy * (a + b).powi(2) / (a * b))
}
