//! The inputs of `mpscore-general`.

use synthscore_chem::molecule::{DistinctFragment, PROFILE, Profile};

use crate::scoring::molecule::familiarity::{Familiarity, SPREAD, spread};

/// The number of descriptors.
pub const DENSE: usize = PROFILE + SPREAD;

/// The profile's counts, then how familiar the `fragments` are.
pub fn dense(
    profile: &Profile,
    fragments: &[DistinctFragment],
    familiarities: &[Familiarity],
) -> [u8; DENSE] {
    let mut dense = [0; DENSE];
    dense[..PROFILE].copy_from_slice(&profile.counts);
    dense[PROFILE..].copy_from_slice(&spread(fragments, familiarities));
    dense
}

/// A molecule as the parts of one model read it.
pub struct Features {
    pub dense: [u8; DENSE],
    /// The rank and count of each fragment that the model knows.
    pub known: Vec<(u32, u8)>,
    /// Whether the model lacks the fragment that is one of its atoms.
    pub has_unknown_atom: bool,
}
