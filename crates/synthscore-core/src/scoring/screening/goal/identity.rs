//! When two pairs make the same cage: as mirror images, as isotopologues, or because one leaves its
//! stereochemistry open and builds as the other.

use rustc_hash::{FxHashMap, FxHashSet};
use synthscore_cage::mirror_image;
use synthscore_chem::{diagnostic::InputError, molecule::Molecule};

use super::{Found, Pick, Pool};
use crate::scoring::isolated;

/// A precursor without its isotopes.
#[derive(Clone)]
struct Block {
    /// Canonical SMILES: as given, and mirrored.
    hands: [String; 2],
    /// Equal for all its stereoisomers.
    constitution: u64,
    is_open: bool,
}

impl Block {
    fn new(smiles: &str) -> Self {
        let bare = smiles.split(' ').next().unwrap_or_default().split('[').enumerate();
        let is_mass = |at: usize, next: char| at > 0 && next.is_ascii_digit();
        let pieces = bare.map(|(at, piece)| piece.trim_start_matches(|next| is_mass(at, next)));
        let natural = pieces.collect::<Vec<_>>().join("[");
        let mirrored = mirror_image(&natural);
        let read = isolated::<_, InputError>(|| {
            let molecule = Molecule::parse(&natural)?;
            Ok(Self {
                hands: [molecule.canonical(), Molecule::parse(&mirrored)?.canonical()],
                constitution: molecule.constitution_hash(),
                is_open: molecule.has_unspecified_stereo(),
            })
        });
        read.unwrap_or(Self { hands: [natural, mirrored], constitution: 0, is_open: false })
    }
}

/// Equal for a pair and its mirror image.
fn key([amine, aldehyde]: &[Block; 2]) -> [String; 2] {
    let hand = |hand: usize| [amine.hands[hand].clone(), aldehyde.hands[hand].clone()];
    hand(0).min(hand(1))
}

fn constitution(blocks: &[Block; 2]) -> [u64; 2] {
    blocks.each_ref().map(|block| block.constitution)
}

pub struct Identities<'a> {
    pool: &'a Pool,
    blocks: FxHashMap<u32, Block>,
    /// The pairs that were built or are about to be, as given and as the isomers that they became.
    built: FxHashSet<[String; 2]>,
    /// The isomers among the results.
    results: FxHashSet<[String; 2]>,
    /// The constitutions that are among the results or about to be built, and whether one of their
    /// pairs leaves its stereochemistry open.
    taken: FxHashMap<[u64; 2], bool>,
}

impl<'a> Identities<'a> {
    pub fn new(pool: &'a Pool) -> Self {
        let (blocks, built, results, taken) = Default::default();
        Self { pool, blocks, built, results, taken }
    }

    fn given(&mut self, pick: Pick) -> [Block; 2] {
        self.pool.partners(pick).map(|side| {
            self.blocks.entry(side.first).or_insert_with(|| Block::new(side.smiles())).clone()
        })
    }

    fn isomer(cage: &Found) -> [String; 2] {
        key(&[&cage.isomer.amine, &cage.isomer.aldehyde].map(|smiles| Block::new(smiles)))
    }

    pub fn note_built(&mut self, pick: Pick, cage: Option<&Found>) {
        let given = key(&self.given(pick));
        self.built.extend(cage.map(Self::isomer).into_iter().chain([given]));
    }

    /// Whether a pair's cage differs from the results so far. If so, it joins them.
    pub fn claim(&mut self, pick: Pick, cage: &Found) -> bool {
        let given = self.given(pick);
        self.results.insert(Self::isomer(cage)) && self.take(&given)
    }

    /// Whether a pair could give a new cage. If so, it is about to be built.
    pub fn reserve(&mut self, pick: Pick) -> bool {
        let given = self.given(pick);
        !self.built.contains(&key(&given)) && self.take(&given) && self.built.insert(key(&given))
    }

    /// A pair whose stereochemistry is open may be any of its isomers, so it stands beside none.
    fn take(&mut self, given: &[Block; 2]) -> bool {
        let is_open = given.iter().any(|block| block.is_open);
        let earlier = self.taken.get(&constitution(given));
        let is_free = earlier.is_none_or(|&was_open| !was_open && !is_open);
        if is_free {
            self.taken.insert(constitution(given), is_open);
        }
        is_free
    }
}
