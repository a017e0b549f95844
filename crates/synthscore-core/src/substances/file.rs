//! The layout of the index: columns of little-endian numbers, each after its length in bytes.

const MAGIC: &[u8] = b"SYNINDEX\x01";

/// Flags of a substance.
pub mod flag {
    /// Its structure is on an inventory.
    pub const LISTED: u8 = 1;
    /// Its SMILES has stereo marks.
    pub const MARKED: u8 = 2;
    /// Its SMILES leaves some stereochemistry open.
    pub const UNSPECIFIED: u8 = 4;
    pub const RACEMIC: u8 = 8;
    /// Its name is that of one stereoisomer.
    pub const STEREO_NAME: u8 = 16;
    /// Its name leaves positions open, and its SMILES is one of the isomers.
    pub const ONE_ISOMER: u8 = 32;
    /// Its SMILES shows what it is made from.
    pub const POLYMER: u8 = 64;
    /// Its name is that of another stereoisomer than its SMILES shows.
    pub const CONTRADICTED: u8 = 128;
}

/// What a name says of a substance, in the low two bits of its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Exact,
    /// The name is the substance's without its stereodescriptor.
    Assumed,
    /// The substance is a salt or hydrate of what the name means.
    Parent,
    /// The substance is one of the things that the name could mean.
    Candidate,
}

impl Link {
    pub fn packed(self, substance: u32) -> u32 {
        substance << 2 | self as u32
    }

    pub fn unpacked(target: u32) -> (Self, u32) {
        let all = [Self::Exact, Self::Assumed, Self::Parent, Self::Candidate];
        (all[target as usize % 4], target >> 2)
    }
}

/// What the index knows of one standardised structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StructureEntry {
    /// The low half of `Molecule::constitution_hash`.
    pub constitution: u32,
    /// From `stereo_key`.
    pub stereo: u32,
    pub listed: bool,
    /// The substance that is just this structure, and so gives it a name.
    pub substance: Option<u32>,
}

impl StructureEntry {
    pub fn packed(self) -> [u8; 12] {
        let rest = self.substance.map_or(0, |number| number + 1) << 1 | u32::from(self.listed);
        let words = [self.constitution, self.stereo, rest].map(u32::to_le_bytes);
        std::array::from_fn(|at| words[at / 4][at % 4])
    }

    pub fn unpacked(bytes: &[u8; 12]) -> Self {
        let [constitution, stereo, rest] =
            std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
        Self { constitution, stereo, listed: rest & 1 == 1, substance: (rest >> 1).checked_sub(1) }
    }
}

pub fn has_stereo_marks(smiles: &str) -> bool {
    memchr::memchr3(b'@', b'/', b'\\', smiles.as_bytes()).is_some()
}

/// Tells the stereoisomers of one constitution apart by their canonical SMILES. It is 0 for the
/// structure without stereochemistry.
pub fn stereo_key(canonical: &str) -> u32 {
    use sha2::{Digest, Sha256};
    let digest = Sha256::digest(canonical);
    if has_stereo_marks(canonical) { u32::from_le_bytes(digest.as_chunks().0[0]) | 1 } else { 0 }
}

/// Strings that lie end to end, with where each ends.
#[derive(Clone, Copy)]
pub struct Strings<'a> {
    pub ends: &'a [[u8; 4]],
    pub bytes: &'a [u8],
}

impl<'a> Strings<'a> {
    pub fn get(&self, at: usize) -> &'a [u8] {
        let end = |at: usize| u32::from_le_bytes(self.ends[at]) as usize;
        &self.bytes[at.checked_sub(1).map_or(0, end)..end(at)]
    }

    pub fn joined<'s>(strings: impl Iterator<Item = &'s [u8]>) -> (Vec<[u8; 4]>, Vec<u8>) {
        let mut bytes = Vec::new();
        let end = |string| {
            bytes.extend_from_slice(string);
            (bytes.len() as u32).to_le_bytes()
        };
        (strings.map(end).collect(), bytes)
    }
}

pub struct Columns<'a> {
    pub credit: &'a [u8],
    /// For each substance, in rising order, its CAS number without the check digit.
    pub cas: &'a [[u8; 4]],
    pub flags: &'a [u8],
    /// For each substance its SMILES, a space and its name, in the bytes of `codes`.
    pub texts: Strings<'a>,
    /// What each byte of `texts` stands for.
    pub codes: Strings<'a>,
    /// The packed key of each name, in rising order.
    pub names: &'a [[u8; 8]],
    /// For each name, a packed `Link`.
    pub targets: &'a [[u8; 4]],
    /// The low half of each structure's `Molecule::neighbour_hash`, in rising order.
    pub neighbours: &'a [[u8; 4]],
    pub structures: &'a [[u8; 12]],
}

impl<'a> Columns<'a> {
    pub fn read(file: &'a [u8]) -> Option<Self> {
        let mut rest = file.strip_prefix(MAGIC)?;
        let mut next = || {
            let (length, after) = rest.split_first_chunk()?;
            let (column, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            rest = after;
            Some(column)
        };
        Some(Self {
            credit: next()?,
            cas: next()?.as_chunks().0,
            flags: next()?,
            texts: Strings { ends: next()?.as_chunks().0, bytes: next()? },
            codes: Strings { ends: next()?.as_chunks().0, bytes: next()? },
            names: next()?.as_chunks().0,
            targets: next()?.as_chunks().0,
            neighbours: next()?.as_chunks().0,
            structures: next()?.as_chunks().0,
        })
    }

    pub fn write(&self) -> Vec<u8> {
        let mut file = MAGIC.to_vec();
        for column in [
            self.credit,
            self.cas.as_flattened(),
            self.flags,
            self.texts.ends.as_flattened(),
            self.texts.bytes,
            self.codes.ends.as_flattened(),
            self.codes.bytes,
            self.names.as_flattened(),
            self.targets.as_flattened(),
            self.neighbours.as_flattened(),
            self.structures.as_flattened(),
        ] {
            file.extend((column.len() as u32).to_le_bytes());
            file.extend(column);
        }
        file
    }
}
