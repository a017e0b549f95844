//! Compositions that are not known to be made, generated from ones that are.

use rand::prelude::*;
use smallvec::SmallVec;
use synthscore_chem::{charge::is_metal, composition::Reduced, element::Element};

use super::{
    Random,
    corpus::{Corpus, Seen, is_in_paper_domain},
};
use crate::scoring::composition::{
    mixture::valence::has_too_many_anions, plus::catalogue::Catalogue,
};

/// Draws before a generator gives up, as it must when a short list leaves nothing free.
const ATTEMPTS: usize = 50;
/// An element under this atomic fraction of a doped formula is a dopant.
const MINOR: f64 = 0.03;
/// Dopants are added in thousandths of a site.
const PARTS: u32 = 1000;

type Slots = SmallVec<[(Element, u32); 8]>;

/// What a decoy keeps of its parent.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// The number of elements, with coefficients from 1 to this. The paper's generator.
    Random(u32),
    /// The counts.
    Pattern,
    /// The counts and the oxygen.
    Cations,
    /// All but one element.
    Swap,
    /// The elements, in a ratio that is near its own or that another compound has.
    Ratio,
    /// The elements, with coefficients from 1 to this, as when a system is explored.
    Amounts(u32),
    /// The elements, with one or two of them far over or under what their sites hold.
    Stuffed,
    /// The elements, with more oxygen or halogen than any oxidation states can balance.
    Anions,
}

/// Where new elements come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Draw {
    /// As often as they occur in compounds of about the parent's number of elements.
    Prevalent,
    /// As often as they occur in doped compositions.
    Doped,
    /// All alike, so that a model meets the elements that form no compounds.
    Uniform,
}

pub struct Decoys<'a> {
    made: &'a [Reduced],
    listed: Seen,
    withheld: &'a Seen,
    // Each holds an element once for each of its occurrences.
    in_small: Vec<Element>,
    in_large: Vec<Element>,
    in_doped: Vec<Element>,
    dopants: Vec<Element>,
    all: Vec<Element>,
}

impl<'a> Decoys<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        let mut listed = Seen::default();
        listed.extend(corpus.listed());
        let of_size = |small| {
            let rows = corpus.made.iter().filter(|row| is_in_paper_domain(row) == small);
            rows.flat_map(Reduced::counts).map(|slot| slot.0).collect()
        };
        let doped = corpus.doped.iter().flat_map(Reduced::fractions);
        Self {
            made: &corpus.made,
            listed,
            withheld: &corpus.withheld,
            in_small: of_size(true),
            in_large: of_size(false),
            in_doped: doped.clone().map(|slot| slot.0).collect(),
            dopants: doped.filter(|slot| slot.1 < MINOR).map(|slot| slot.0).collect(),
            all: Element::all().collect(),
        }
    }

    /// A composition that is neither made nor withheld.
    pub fn generate(
        &self,
        parent: &Reduced,
        change: Change,
        draw: Draw,
        rng: &mut Random,
    ) -> Option<Reduced> {
        let decoy = self.unlisted(|| self.changed(parent, change, draw, rng));
        decoy.filter(|decoy| !self.withheld.contains(decoy))
    }

    /// Whether a row is neither made nor withheld.
    pub fn is_free(&self, row: &Reduced) -> bool {
        !self.listed.contains(row) && !self.withheld.contains(row)
    }

    /// Whether a decoy drawn beside this row turns out to be withheld.
    ///
    /// A test set takes nearly all the simple binaries that are not made. Unless the made rows
    /// there are thinned as much, a model learns that every simple binary is made.
    pub fn loses_a_neighbour(&self, row: &Reduced, rng: &mut Random) -> bool {
        let neighbour = self.unlisted(|| self.changed(row, Change::Swap, Draw::Prevalent, rng));
        neighbour.is_some_and(|neighbour| self.withheld.contains(&neighbour))
    }

    /// The host with up to a tenth of a site given to a usual dopant, or a little off its ratio.
    pub fn dope(&self, host: &Reduced, known: &Catalogue, rng: &mut Random) -> Option<Reduced> {
        let doped = self.unlisted(|| {
            let mut slots = in_parts(host)?;
            for _ in 0..1 + usize::from(rng.random_bool(0.2)) {
                let slot = rng.random_range(0..host.counts().len());
                let (owner, count) = host.counts()[slot];
                let parts = *[1, 2, 5, 10, 10, 20, 20, 25, 30, 40, 50, 50, 80, 100].choose(rng)?;
                if rng.random_bool(0.15) {
                    let shift = parts.min(50) * count;
                    slots[slot].1 = slots[slot].1 - shift + 2 * shift * rng.random_range(0..2);
                    continue;
                }
                let dopant = self.dopants.choose(rng).filter(|_| is_metal(owner) && rng.random());
                let alike =
                    || self.all.choose_weighted(rng, |&e| known.share(owner, e) + 1e-6).ok();
                slots.push((*dopant.or_else(alike)?, parts * count));
                slots[slot].1 -= parts * count;
            }
            Some(slots)
        });
        doped.filter(|doped| !self.withheld.contains(doped))
    }

    fn unlisted(&self, mut attempt: impl FnMut() -> Option<Slots>) -> Option<Reduced> {
        let mut rows = (0..ATTEMPTS).filter_map(|_| attempt()).map(Reduced::from_counts);
        rows.find(|row| !self.listed.contains(row))
    }

    fn changed(
        &self,
        parent: &Reduced,
        change: Change,
        draw: Draw,
        rng: &mut Random,
    ) -> Option<Slots> {
        let pool = match draw {
            Draw::Prevalent if is_in_paper_domain(parent) => &self.in_small,
            Draw::Prevalent => &self.in_large,
            Draw::Doped => &self.in_doped,
            Draw::Uniform => &self.all,
        };
        let mut slots = Slots::from_slice(parent.counts());
        match change {
            Change::Random(largest) | Change::Amounts(largest) => {
                slots.iter_mut().for_each(|slot| slot.1 = rng.random_range(1..=largest));
                redraw(&slots, |_| matches!(change, Change::Random(_)), pool, rng)
            }
            Change::Pattern => redraw(&slots, |_| true, pool, rng),
            Change::Cations => redraw(&slots, |element| element != Element::O, pool, rng),
            Change::Swap => {
                let (leaving, count) = *slots.choose(rng)?;
                let atoms = parent.atoms() as f64;
                // A prevalent element would often be a fair dopant too.
                let is_dopant =
                    atoms > 100.0 && f64::from(count) < MINOR * atoms && draw != Draw::Uniform;
                (!is_dopant).then(|| redraw(&slots, |element| element == leaving, pool, rng))?
            }
            Change::Ratio => self.other_ratio(slots, rng),
            Change::Stuffed => stuffed(slots, rng),
            Change::Anions => {
                let count = &mut slots.last_mut()?.1;
                let more = (*count as f32 * rng.random_range(0.1..1.2f32).powi(2)).ceil() as u32;
                *count = count.checked_add(more.max(rng.random_range(1..=3)))?;
                let row = Reduced::from_counts(slots.iter().copied());
                has_too_many_anions(&row, 0.12).then_some(slots)
            }
        }
    }

    /// One count nudged, or all of them taken from another compound.
    fn other_ratio(&self, mut slots: Slots, rng: &mut Random) -> Option<Slots> {
        if rng.random() {
            let count = &mut slots.choose_mut(rng)?.1;
            let scaled = count.saturating_mul(rng.random_range(2..=4));
            let nudged = [*count - 1, *count + 1, *count + 2, *count / 2, scaled, scaled];
            *count = *nudged.choose(rng).filter(|&&count| count > 0)?;
            return Some(slots);
        }
        let mut others = (0..ATTEMPTS).filter_map(|_| self.made.choose(rng));
        let other = others.find(|other| other.counts().len() == slots.len())?;
        if rng.random() {
            slots.shuffle(rng);
        }
        slots.iter_mut().zip(other.counts()).for_each(|(slot, other)| slot.1 = other.1);
        Some(slots)
    }
}

/// An alloy stays an alloy in any ratio, and alkali metals and hydrogen come and go: both are spared.
fn stuffed(mut slots: Slots, rng: &mut Random) -> Option<Slots> {
    let atoms: f32 = slots.iter().map(|slot| slot.1 as f32).sum();
    let non_metals: f32 = slots.iter().filter(|slot| !is_metal(slot.0)).map(|s| s.1 as f32).sum();
    if non_metals < 0.2 * atoms || atoms > 1e8 {
        return None;
    }
    let (mut moved, is_added) = (0.0, rng.random_bool(0.7));
    for _ in 0..rng.random_range(1..=2) {
        let (element, count) = slots.choose_mut(rng)?;
        let before = *count as f32;
        let after = if is_added {
            before + atoms * rng.random_range(0.06..0.3)
        } else if matches!(element.symbol(), "H" | "Li" | "Na" | "K" | "Rb" | "Cs") {
            return None;
        } else {
            before * rng.random_range(0.25..0.65)
        };
        *count = (after + 0.5) as u32;
        moved += (*count as f32 - before).abs();
    }
    (moved > 0.06 * atoms && slots.iter().all(|slot| slot.1 > 0)).then_some(slots)
}

/// The counts in thousandths, unless they are that fine already.
fn in_parts(host: &Reduced) -> Option<Slots> {
    host.counts().iter().map(|&(element, n)| (n <= PARTS).then(|| (element, n * PARTS))).collect()
}

/// Replaces the chosen elements, and keeps all of them distinct.
fn redraw(
    slots: &[(Element, u32)],
    chosen: impl Fn(Element) -> bool,
    pool: &[Element],
    rng: &mut Random,
) -> Option<Slots> {
    let mut drawn: Slots = slots.iter().copied().filter(|slot| !chosen(slot.0)).collect();
    for &(_, count) in slots.iter().filter(|slot| chosen(slot.0)) {
        let mut elements = (0..ATTEMPTS).filter_map(|_| pool.choose(rng));
        let element = *elements.find(|&&element| drawn.iter().all(|slot| slot.0 != element))?;
        drawn.push((element, count));
    }
    Some(drawn)
}

#[cfg(test)]
mod tests {
    use super::{super::tests::rows, *};

    #[test]
    fn a_decoy_keeps_what_it_should_and_is_never_taken() {
        let made = rows("BaTiO3 SrTiO3 CaZrO3 NaCl KBr MgAl2O4 Li2S");
        let mut corpus = Corpus { made, ..Corpus::default() };
        corpus.withhold(&rows("CaTiO3"));
        let (decoys, parent) = (Decoys::new(&corpus), &corpus.made[0]);
        let rng = &mut Random::seed_from_u64(1);
        for _ in 0..300 {
            let mut decoy = |change| {
                let draws = (0..20).map(|_| decoys.generate(parent, change, Draw::Prevalent, rng));
                let decoy = draws.flatten().next().unwrap();
                assert!(!corpus.made.contains(&decoy) && !corpus.withheld.contains(&decoy));
                assert_eq!(decoy.counts().len(), 3);
                decoy
            };
            let swap = decoy(Change::Swap);
            assert_eq!(swap.counts().iter().filter(|s| parent.counts().contains(s)).count(), 2);
            assert_eq!(decoy(Change::Pattern).atoms(), 5);
            assert!(decoy(Change::Cations).counts().contains(&(Element::O, 3)));
            assert!(decoy(Change::Random(7)).counts().iter().all(|slot| slot.1 <= 7));
            let ratio = decoy(Change::Ratio);
            assert!(ratio.counts().iter().zip(parent.counts()).all(|(a, b)| a.0 == b.0));
        }
    }

    #[test]
    fn a_generator_with_nothing_left_gives_up() {
        let corpus = Corpus { made: rows("NaCl"), ..Corpus::default() };
        let rng = &mut Random::seed_from_u64(1);
        let decoy =
            Decoys::new(&corpus).generate(&corpus.made[0], Change::Swap, Draw::Prevalent, rng);
        assert_eq!(decoy, None);
    }
}
