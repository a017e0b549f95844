//! What the known compositions say about any other, kept as hashed counts and not as a list.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    context::{self, Counts, EXACT},
    tally::{Seen, Tally, VALUES},
};
use crate::{ml::artifact::ArtifactError, scoring::composition::table::Table};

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

/// A whole number of vectors, with a zero after the elements.
pub const COLUMNS: usize = 96;

/// The fields of one element's [`Pair`]s that the network's inputs read, each by the other element.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Relations {
    pub replaces: [f32; COLUMNS],
    pub share: [f32; COLUMNS],
    pub together: [f32; COLUMNS],
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Vec<Pair>", into = "Vec<Pair>")]
struct Pairs {
    /// One row an element, with a column for each value that the tally can hold.
    stored: Vec<Pair>,
    relations: Vec<Relations>,
}

impl From<Vec<Pair>> for Pairs {
    fn from(stored: Vec<Pair>) -> Self {
        let relations = stored.as_chunks::<VALUES>().0.iter().map(|row| Relations {
            replaces: std::array::from_fn(|other| row[other].replaces),
            share: std::array::from_fn(|other| row[other].share),
            together: std::array::from_fn(|other| row[other].together),
        });
        Self { relations: relations.collect(), stored }
    }
}

impl From<Pairs> for Vec<Pair> {
    fn from(pairs: Pairs) -> Self {
        pairs.stored
    }
}

#[derive(Serialize, Deserialize)]
pub struct Catalogue {
    /// A 64-bit hash of each compound, so that a false hit is about one in 10^14.
    compounds: Table<u64, (), 7>,
    /// The same for doped compositions, which are known but serve as no host or analogue.
    doped: Table<u64, (), 7>,
    /// For each context, the elements that fill its hole; for each system, its largest counts.
    tally: Tally,
    pairs: Pairs,
}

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
        let [compounds, doped] =
            [compounds, doped].map(|set| set.into_iter().map(|hash| (hash, ())).collect());
        Self { compounds, doped, tally: Tally::count(&sightings), pairs: pairs.into() }
    }

    pub fn check(&self) -> Result<(), ArtifactError> {
        let sound = |pair: &Pair| {
            let values = [pair.replaces, pair.share, pair.unlikeness, pair.together];
            values.iter().all(|value| (0.0..1e12).contains(value))
        };
        let pairs = &self.pairs.stored;
        let pairs = pairs.len() == Element::COUNT * VALUES && pairs.iter().all(sound);
        if pairs && self.tally.is_sound() {
            return Ok(());
        }
        Err(ArtifactError::Malformed("the counts of known compositions are not valid".into()))
    }

    /// Whether a composition, doped or not, is listed as made.
    #[inline]
    pub fn lists(&self, composition: &Reduced) -> bool {
        let hash = context::whole(composition.counts());
        self.compounds.contains(hash) | self.doped.contains(hash)
    }

    /// Whether a composition is listed among those that papers write with fractions.
    pub fn lists_as_mixed(&self, composition: &Reduced) -> bool {
        self.doped.contains(context::whole(composition.counts()))
    }

    /// Whether these reduced counts, in any order, are a known compound.
    pub(super) fn contains(&self, counts: &Counts) -> bool {
        self.compounds.contains(context::whole(counts))
    }

    /// Starts to fetch what [`Self::contains`] reads.
    #[inline]
    pub(super) fn prefetch_compound(&self, counts: &Counts) {
        self.compounds.prefetch(context::whole(counts));
    }

    /// Starts to fetch what [`Self::lists`] reads.
    #[inline]
    pub fn prefetch(&self, composition: &Reduced) {
        let hash = context::whole(composition.counts());
        self.compounds.prefetch(hash);
        self.doped.prefetch(hash);
    }

    #[inline]
    pub(super) fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The elements that give a known compound when put in a slot, and rarely one that does not.
    pub fn fillers(&self, counts: &Counts, slot: usize) -> impl Iterator<Item = Element> {
        let seen = self.tally.look_up(context::exact(counts, slot));
        seen.entries().filter_map(|entry| Element::from_number(entry.value() as u8 + 1))
    }

    /// The known compounds of just these elements, tallied by their largest counts.
    #[inline]
    pub(super) fn system(&self, elements: impl Iterator<Item = Element>) -> Seen<'_> {
        self.tally.look_up(context::system(elements))
    }

    /// How large a share `guest` has among the elements that take the place of `owner`.
    pub fn share(&self, owner: Element, guest: Element) -> f32 {
        self.row(owner)[guest.index()].share
    }

    fn row(&self, element: Element) -> &[Pair; VALUES] {
        &self.pairs.stored.as_chunks().0[element.index()]
    }

    /// From 0, for elements that are always exchangeable, to 1 for those that never are.
    pub fn unlikeness(&self, a: Element, b: Element) -> f32 {
        self.row(a)[b.index()].unlikeness
    }

    /// How many known compositions hold both elements, or the one if they are the same.
    #[inline]
    pub(super) fn together(&self, a: Element, b: Element) -> f32 {
        self.relations(a).together[b.index()]
    }

    #[inline]
    pub(super) fn relations(&self, element: Element) -> &Relations {
        &self.pairs.relations[element.index()]
    }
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
