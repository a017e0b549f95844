//! What the known compositions say about any other, kept as hashed counts and not as a list.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    context::{self, Counts, EXACT},
    tally::{Entry, Seen, Tally, VALUES},
};
use crate::{ml::artifact::ArtifactError, scoring::composition::describe::squash};

/// How two elements relate among the known compositions.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Pair {
    /// The chance that the first can take the second's place in a formula.
    replaces: f32,
    /// The second's share of all the elements that take the first's place.
    share: f32,
    /// From 0, for elements that are always exchangeable, to 1 for those that never are.
    unlikeness: f32,
    /// The compounds that hold both.
    together: f32,
}

#[derive(Serialize, Deserialize)]
pub struct Catalogue {
    /// A 64-bit hash of each compound, so that a false hit is about one in 10^14.
    compounds: FxHashSet<u64>,
    /// The same for doped compositions, which are known but serve as no host or analogue.
    doped: FxHashSet<u64>,
    /// For each context, the elements that fill its hole; for each system, its largest counts.
    tally: Tally,
    /// One row an element, with a column for each value that the tally can hold.
    pairs: Vec<Pair>,
}

pub const EVIDENCE: usize = 5;

impl Catalogue {
    pub fn new<'a>(known: impl IntoIterator<Item = &'a Reduced>, doped: &[Reduced]) -> Self {
        let (mut sightings, mut exact) = (Vec::new(), Vec::new());
        let mut compounds = FxHashSet::default();
        let mut pairs = vec![Pair::default(); Element::COUNT * VALUES];
        for counts in known.into_iter().map(Reduced::counts) {
            compounds.insert(context::whole(counts));
            let largest = counts.iter().map(|&(_, count)| count as usize).max().unwrap_or(0);
            sightings.push((context::system(counts.iter().map(|slot| slot.0)), largest));
            for ((element, _), views) in counts.iter().zip(context::all(counts)) {
                let seen = views.map(|context| (context, element.index()));
                sightings.extend(seen);
                exact.push(seen[EXACT]);
                for (other, _) in counts {
                    pairs[element.index() * VALUES + other.index()].together += 1.0;
                }
            }
        }
        count_exchanges(exact, &mut pairs);
        let doped = doped.iter().map(|row| context::whole(row.counts())).collect();
        Self { compounds, doped, tally: Tally::count(&sightings), pairs }
    }

    pub fn check(&self) -> Result<(), ArtifactError> {
        let sound = |pair: &Pair| {
            let values = [pair.replaces, pair.share, pair.unlikeness, pair.together];
            values.iter().all(|value| (0.0..1e12).contains(value))
        };
        let pairs = self.pairs.len() == Element::COUNT * VALUES && self.pairs.iter().all(sound);
        if pairs && self.tally.is_sound() {
            return Ok(());
        }
        Err(ArtifactError::Malformed("the counts of known compositions are not valid".into()))
    }

    /// Whether a composition, doped or not, is listed as made.
    pub fn lists(&self, composition: &Reduced) -> bool {
        let hash = context::whole(composition.counts());
        self.compounds.contains(&hash) || self.doped.contains(&hash)
    }

    /// Whether a composition is listed among those that papers write with fractions.
    pub fn lists_as_mixed(&self, composition: &Reduced) -> bool {
        self.doped.contains(&context::whole(composition.counts()))
    }

    /// Whether these reduced counts, in any order, are a known compound.
    pub(super) fn contains(&self, counts: &Counts) -> bool {
        self.compounds.contains(&context::whole(counts))
    }

    pub(super) fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The elements that give a known compound when put in a slot, and rarely one that does not.
    pub fn fillers(&self, counts: &Counts, slot: usize) -> impl Iterator<Item = Element> {
        let [seen] = self.tally.look_up([(context::exact(counts, slot), 0)]);
        seen.entries().filter_map(|entry| Element::from_number(entry.value() as u8 + 1))
    }

    /// The known compounds of just these elements, tallied by their largest counts.
    #[inline]
    pub(super) fn system(&self, elements: impl Iterator<Item = Element>) -> Seen<'_> {
        self.tally.look_up([(context::system(elements), 0)])[0]
    }

    /// How large a share `guest` has among the elements that take the place of `owner`.
    pub fn share(&self, owner: Element, guest: Element) -> f32 {
        self.row(owner)[guest.index()].share
    }

    fn row(&self, element: Element) -> &[Pair; VALUES] {
        &self.pairs.as_chunks().0[element.index()]
    }

    /// From 0, for elements that are always exchangeable, to 1 for those that never are.
    pub fn unlikeness(&self, a: Element, b: Element) -> f32 {
        self.row(a)[b.index()].unlikeness
    }

    /// How many known compositions hold both elements, or the one if they are the same.
    pub(super) fn together(&self, a: Element, b: Element) -> f32 {
        self.row(a)[b.index()].together
    }

    /// How well the fillers of a context speak for `element` there. `own` marks the fillers that
    /// the composition being judged put there itself, so that it never vouches for itself.
    #[inline]
    pub(super) fn evidence(&self, seen: Seen, element: Element, own: u128) -> [f32; EVIDENCE] {
        let [total, same] = sightings(seen, element, own);
        let fillers = seen.entries();
        // An element's pair with itself is all zeros, so only other own fillers need setting aside.
        let [replaces, best, share] = if own & !(1 << element.index()) == 0 {
            self.likeness(element, fillers.map(|filler| (filler.value(), filler.count())))
        } else {
            let others = |filler: Entry| {
                let count = filler.count().saturating_sub((own >> filler.value()) as u32 & 1);
                (count > 0).then_some((filler.value(), count))
            };
            self.likeness(element, fillers.filter_map(others))
        };
        [total, same, 50.0 * replaces / total.max(1.0), 50.0 * best, 30.0 * share].map(squash)
    }

    /// The weighted sum and the maximum of the chance that `element` replaces a filler, and the
    /// fillers' share of what replaces it.
    #[inline]
    fn likeness(&self, element: Element, fillers: impl Iterator<Item = (usize, u32)>) -> [f32; 3] {
        let row = self.row(element);
        fillers.fold([0.0; 3], |[sum, best, share], (filler, count)| {
            let pair = &row[filler];
            let best = if pair.replaces > best { pair.replaces } else { best };
            [sum + count as f32 * pair.replaces, best, share + pair.share]
        })
    }
}

/// How often a context is filled at all, and three times how often by `element`.
#[inline]
pub(super) fn sightings(seen: Seen, element: Element, own: u128) -> [f32; 2] {
    let same = seen.same.saturating_sub((own >> element.index()) as u32 & 1);
    [seen.total.saturating_sub(own.count_ones()) as f32, 3.0 * same as f32]
}

/// Two elements are exchanged once for each exact context that both of them fill.
fn count_exchanges(mut exact: Vec<(u64, usize)>, pairs: &mut [Pair]) {
    // Shrinks the rates of rare elements toward zero.
    const PRIOR: f32 = 20.0;
    exact.sort_unstable();
    let mut exchanges = vec![[0.0f32; Element::COUNT]; Element::COUNT];
    for fillers in exact.chunk_by(|a, b| a.0 == b.0) {
        for a in fillers {
            fillers.iter().for_each(|b| exchanges[a.1][b.1] += 1.0);
        }
    }
    for (a, row) in exchanges.iter().enumerate() {
        let all = row.iter().sum::<f32>() - row[a] + PRIOR;
        for (b, &both) in row.iter().enumerate().filter(|&(b, _)| b != a) {
            let (of_a, of_b) = (row[a] + PRIOR, exchanges[b][b] + PRIOR);
            let pair = &mut pairs[a * VALUES + b];
            pair.replaces = both / of_b;
            pair.share = both / all;
            let cosine = both / (of_a * of_b).sqrt();
            pair.unlikeness = ((cosine + 0.002).ln() / 0.002f32.ln()).clamp(0.0, 1.0);
        }
    }
}
