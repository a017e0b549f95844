//! Counts which elements share a site in the mixed compositions that were made.

use rustc_hash::FxHashMap;
use synthscore_chem::{composition::Reduced, element::Element};

use crate::scoring::composition::{
    mixture::{Reader, exchange::Exchanges, known::Known},
    plus::{catalogue::Catalogue, context},
};

/// For each chemical system and two of its elements, the furthest that they mix, from 0 to 1.
pub struct Sharing(FxHashMap<(u64, [Element; 2]), f32>);

impl Sharing {
    /// Reads the rows twice, the second time with the costs that the first reading taught.
    pub fn new(rows: &[&Reduced], known: &Known, catalogue: &Catalogue) -> Self {
        (0..2).fold(Self(FxHashMap::default()), |before, _| {
            let reader = Reader { known, exchanges: &before.exchanges(catalogue, |_| true) };
            let mut extents = FxHashMap::<_, f32>::default();
            for row in rows {
                let Some(layout) = reader.layouts(row).into_iter().next() else { continue };
                layout.each_mix(|mix| {
                    let [a, b] = mix.elements;
                    let extent = extents.entry((system(row), [a.min(b), a.max(b)])).or_default();
                    *extent = extent.max((1.5 * mix.extent).min(1.0));
                });
            }
            Self(extents)
        })
    }

    /// From the chosen systems alone.
    pub fn exchanges(&self, catalogue: &Catalogue, chosen: impl Fn(u64) -> bool) -> Exchanges {
        let mut shared = vec![[0.0; Element::COUNT]; Element::COUNT];
        for (&(_, [a, b]), extent) in self.0.iter().filter(|entry| chosen(entry.0.0)) {
            shared[a.index()][b.index()] += extent;
        }
        Exchanges::new(catalogue, |a, b| shared[a.min(b).index()][a.max(b).index()])
    }
}

pub fn system(row: &Reduced) -> u64 {
    context::system(row.counts().iter().map(|slot| slot.0))
}
