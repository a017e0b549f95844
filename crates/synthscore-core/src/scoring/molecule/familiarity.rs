//! How common a fragment is among known compounds. `models/fragments.py` makes the table.

use std::sync::LazyLock;

use synthscore_chem::molecule::DistinctFragment;

/// An id and its two levels, in order of id.
static RECORDS: &[[u8; 6]] = include_bytes!("../../../../../models/fragments.bin").as_chunks().0;

/// A fragment that is ten times as common is this many levels higher.
const DECADE: u8 = 30;
/// The decades under which fragments of radius 1 and of radius 2 are counted.
const CUTS: [&[usize]; 2] = [&[1, 3, 5, 6], &[1, 3, 4, 5, 6]];
/// Under this level, a fragment adds to the rarity of its chain or ring.
const COMMON: [u8; 2] = [6 * DECADE, 5 * DECADE];
const EACH_TABLE: usize = 17;
/// The length of [`spread`].
pub const SPREAD: usize = 2 * EACH_TABLE;

fn id(record: &[u8; 6]) -> u32 {
    u32::from_le_bytes([record[0], record[1], record[2], record[3]])
}

/// A fragment's levels in PubChem, and among reactions and building blocks. 0 is unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Familiarity([u8; 2]);

impl Familiarity {
    pub fn of(fragment: u32) -> Self {
        // The table is searched where it lies, from where each value of an id's high half starts.
        static STARTS: LazyLock<Vec<u32>> = LazyLock::new(|| {
            let mut starts = vec![0; (1 << 16) + 1];
            RECORDS.iter().for_each(|record| starts[(id(record) >> 16) as usize + 1] += 1);
            (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
            starts
        });
        let high = (fragment >> 16) as usize;
        let near = &RECORDS[STARTS[high] as usize..STARTS[high + 1] as usize];
        let found = near.binary_search_by_key(&fragment, id);
        found.map_or(Self::default(), |at| Self([near[at][4], near[at][5]]))
    }

    /// For a fragment of one atom: whether PubChem has next to none like it.
    pub fn is_rare_atom(self) -> bool {
        self.0[0] < 3 * DECADE
    }
}

/// For each table: two means, the lowest levels, how many fragments are rare, and where those lie.
pub fn spread(fragments: &[DistinctFragment], familiarities: &[Familiarity]) -> [u8; SPREAD] {
    let mut spread = [0; SPREAD];
    let all: u32 = fragments.iter().map(|fragment| u32::from(fragment.count)).sum();
    for (table, values) in spread.chunks_exact_mut(EACH_TABLE).enumerate() {
        let (mut sum, mut distinct_sum, mut lowest) = (0, 0, [u8::MAX; 4]);
        let (mut decades, mut rarity) = ([[0u32; 16]; 4], [0u32; 4]);
        for (fragment, familiarity) in fragments.iter().zip(familiarities) {
            let (level, radius) = (familiarity.0[table], usize::from(fragment.radius) % 4);
            sum += u32::from(level) * u32::from(fragment.count);
            distinct_sum += u32::from(level);
            lowest[radius] = lowest[radius].min(level);
            decades[radius][usize::from(level / DECADE)] += 1;
            // An atom alone does not say whether its ring is aromatic.
            let site = if radius == 0 { 3 } else { usize::from(fragment.site) % 4 };
            rarity[site] += u32::from(COMMON[table].saturating_sub(level));
        }
        let under = |radius: usize, cut: usize| decades[radius][..cut].iter().sum::<u32>();
        let parts: [&[u32]; 6] = [
            &[sum / all.max(1), distinct_sum / fragments.len().max(1) as u32],
            &[lowest[1].into(), lowest[2].into()],
            &[0, 1, 2, 3].map(|at| under(1, CUTS[0][at])),
            &[0, 1, 2, 3, 4].map(|at| under(2, CUTS[1][at])),
            &[0, 1, 2].map(|site| rarity[site] / u32::from(DECADE)),
            &[100 * under(2, 1) / under(2, 16).max(1)],
        ];
        let counts = parts.into_iter().flatten();
        values.iter_mut().zip(counts).for_each(|(value, &count)| *value = count.min(255) as u8);
    }
    spread
}

#[test]
fn the_table_is_the_one_that_model_files_were_fitted_to() {
    let checksum = crate::ml::artifact::sha256(RECORDS.as_flattened());
    assert_eq!(checksum, "76a02ebda77114b4bb074c5e15aba9d005e7e3072b8947be1e69a896f228caa9");
    for record in RECORDS.iter().step_by(997).chain(RECORDS.last()) {
        assert_eq!(Familiarity::of(id(record)), Familiarity([record[4], record[5]]));
    }
    assert_eq!(Familiarity::of(u32::MAX), Familiarity::default());
}
