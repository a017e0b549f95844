//! How often the parts of a formula occur in known compounds: two elements in their ratio, as in
//! PO4, and three elements together.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use synthscore_chem::composition::Reduced;

use super::context::{Counts, part};
use crate::scoring::composition::{describe::squash, table::Table};

/// Elements past this many have no motifs.
const ELEMENTS: usize = 8;

// The kinds of motif.
const RATIO: usize = 0;
const TRIPLE: usize = 1;
const TRIPLE_RATIO: usize = 2;
const MOTIF_KINDS: usize = 3;

/// For each kind, the count of an element's rarest motif and the mean count.
pub const MOTIFS: usize = 2 * MOTIF_KINDS;

/// Counts by 32-bit hash. A network shrugs off the one look-up in 20,000 that meets a stranger's.
#[derive(Serialize, Deserialize)]
pub struct Motifs(Table<u32, u8, 12>);

impl Motifs {
    pub fn new<'a>(known: impl IntoIterator<Item = &'a Reduced>) -> Self {
        let mut counts = FxHashMap::<u32, u8>::default();
        for compound in known {
            each_motif(compound.counts(), |_, hash, _| {
                let count = counts.entry(hash).or_default();
                *count = count.saturating_add(1);
            });
        }
        Self(counts.into_iter().collect())
    }

    /// Starts to fetch what [`Self::inputs`] reads.
    pub fn prefetch(&self, counts: &Counts) {
        each_motif(counts, |_, hash, _| self.0.prefetch(hash));
    }

    /// The inputs of each element in turn. A known compound is taken out of the counts.
    #[inline]
    pub fn inputs(&self, counts: &Counts, known: bool) -> impl Fn(usize) -> [f32; MOTIFS] {
        // By slot, so that each slot's inputs lie together.
        let mut inputs = [[3.0f32, 0.0, 3.0, 0.0, 3.0, 0.0]; ELEMENTS];
        each_motif(counts, |kind, hash, slots| {
            let count = self.0.get(hash).unwrap_or(0).saturating_sub(known.into());
            let count = squash(2.0 * f32::from(count));
            for &slot in slots {
                let own = &mut inputs[slot % ELEMENTS];
                own[2 * kind] = if count < own[2 * kind] { count } else { own[2 * kind] };
                own[2 * kind + 1] += count;
            }
        });
        let others = counts.len().min(ELEMENTS) as f32 - 1.0;
        let triples = others * (others - 1.0) / 2.0;
        let mut scales = [0.0; MOTIFS];
        for (kind, motifs) in
            [others, triples, if others > 2.0 { triples } else { 0.0 }].into_iter().enumerate()
        {
            if motifs > 0.0 {
                (scales[2 * kind], scales[2 * kind + 1]) = (1.0, motifs.recip());
            }
        }
        move |slot| {
            let own = inputs.get(slot).unwrap_or(&[0.0; MOTIFS]);
            std::array::from_fn(|at| own[at] * scales[at])
        }
    }
}

/// Visits each motif's kind, hash and slots. The hashes are stored in model files.
#[inline(always)]
fn each_motif(counts: &Counts, mut visit: impl FnMut(usize, u32, &[usize])) {
    let counts = &counts[..counts.len().min(ELEMENTS)];
    // Equal ratios divide to the same bits, which spares a common divisor.
    let ratio = |a: usize, b: usize| {
        let pair = counts[a].0.index() << 8 | counts[b].0.index();
        part(pair, (counts[a].1 as f32 / counts[b].1 as f32).to_bits())
    };
    for c in 0..counts.len() {
        for b in 0..c {
            let last = ratio(b, c);
            visit(RATIO, last as u32, &[b, c]);
            for a in 0..b {
                let [x, y, z] = [a, b, c].map(|slot| counts[slot].0.index());
                visit(TRIPLE, part(x << 16 | y << 8 | z, 0) as u32, &[a, b, c]);
                // Three elements in their ratio would be the whole of a ternary.
                if counts.len() > 3 {
                    visit(TRIPLE_RATIO, last.wrapping_add(ratio(a, c)) as u32, &[a, b, c]);
                }
            }
        }
    }
}
