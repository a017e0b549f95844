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
        let (mut least, mut sum) =
            ([[3.0f32; ELEMENTS]; MOTIF_KINDS], [[0.0; ELEMENTS]; MOTIF_KINDS]);
        each_motif(counts, |kind, hash, slots| {
            let count = self.0.get(hash).unwrap_or(0).saturating_sub(known.into());
            let count = squash(2.0 * f32::from(count));
            for &slot in slots {
                least[kind][slot] =
                    if count < least[kind][slot] { count } else { least[kind][slot] };
                sum[kind][slot] += count;
            }
        });
        let others = counts.len().min(ELEMENTS) as f32 - 1.0;
        let triples = others * (others - 1.0) / 2.0;
        let scales = [others, triples, if others > 2.0 { triples } else { 0.0 }]
            .map(|motifs| if motifs > 0.0 { motifs.recip() } else { 0.0 });
        move |slot| {
            std::array::from_fn(|at| match (at / 2, at % 2) {
                (kind, _) if slot >= ELEMENTS || scales[kind] == 0.0 => 0.0,
                (kind, 0) => least[kind][slot],
                (kind, _) => sum[kind][slot] * scales[kind],
            })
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
