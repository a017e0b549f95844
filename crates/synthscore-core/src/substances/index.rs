//! Looking a substance up by its CAS number, the key of a name, or its structure.

use std::sync::LazyLock;

use smallvec::SmallVec;
use synthscore_chem::molecule::Molecule;

use super::{
    cas::Cas,
    file::{Columns, Link, StructureEntry, flag, has_stereo_marks, stereo_key},
    name::Key,
};

static BUILT_IN: LazyLock<Index> = LazyLock::new(|| {
    Index::open(include_bytes!("../../../../models/substances.idx"))
        .expect("`synthscore index` wrote the built-in index")
});

/// The low bits of a structure's hash that the index's short cut to it leaves out.
const LOW_BITS: u32 = 18;

/// The columns, and where the structures start for each value of the other bits.
pub struct Index<'a>(Columns<'a>, Vec<u32>);

/// One CAS number of an index.
#[derive(Clone, Copy)]
pub struct Substance<'a> {
    index: &'a Index<'a>,
    pub(super) number: u32,
}

impl Index<'static> {
    pub fn built_in() -> &'static Self {
        &BUILT_IN
    }
}

impl<'a> Index<'a> {
    pub fn open(file: &'a [u8]) -> Option<Self> {
        let (columns, mut starts) = (Columns::read(file)?, vec![0; (1 << (32 - LOW_BITS)) + 1]);
        for &hash in columns.neighbours {
            starts[(u32::from_le_bytes(hash) >> LOW_BITS) as usize + 1] += 1;
        }
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        Some(Self(columns, starts))
    }

    /// Where the facts come from, and on what terms.
    pub fn credit(&self) -> &str {
        str::from_utf8(self.0.credit).unwrap_or_default()
    }

    /// How many substances, name keys and structures it holds.
    pub fn counts(&self) -> [usize; 3] {
        [self.0.cas.len(), self.0.names.len(), self.0.structures.len()]
    }

    fn substance(&self, number: u32) -> Substance<'_> {
        Substance { index: self, number }
    }

    pub fn by_cas(&self, cas: Cas) -> Option<Substance<'_>> {
        let found = self.0.cas.binary_search_by_key(&cas.0, |&bytes| u32::from_le_bytes(bytes));
        found.ok().map(|at| self.substance(at as u32))
    }

    /// The entries whose names are written with the key's breaks, or else with more or fewer.
    pub(super) fn by_key(&self, key: Key) -> Vec<(Link, Substance<'_>)> {
        let unpacked = |bytes: &[u8; 8]| Key::unpacked(u64::from_le_bytes(*bytes));
        let start = self.0.names.partition_point(|name| unpacked(name).hash < key.hash);
        let entries = self.0.names[start..].iter().map(unpacked).zip(&self.0.targets[start..]);
        let entries: Vec<_> = (entries.take_while(|(name, _)| name.hash == key.hash))
            .map(|(name, &target)| (name.breaks, Link::unpacked(u32::from_le_bytes(target))))
            .collect();
        let has_equal = entries.iter().any(|entry| entry.0 == key.breaks);
        let fits = |breaks: u32, number: u32| match has_equal {
            true => breaks == key.breaks,
            false => entries.iter().all(|entry| entry.1.1 != number || key.agrees_with(entry.0)),
        };
        let mut found: Vec<_> = (entries.iter())
            .filter(|(breaks, (_, number))| fits(*breaks, *number))
            .map(|entry| entry.1)
            .collect();
        found.sort_unstable_by_key(|&(link, number)| (number, link));
        found.dedup_by_key(|entry| entry.1);
        found.into_iter().map(|(link, number)| (link, self.substance(number))).collect()
    }

    /// Whether a structure is listed, and the substance that is exactly that structure.
    ///
    /// Most molecules are turned away by one cheap hash. Only a molecule with stereo marks whose
    /// constitution is in the index, spelled otherwise than there, is canonicalised.
    pub fn by_structure(&self, molecule: &Molecule) -> (bool, Option<Substance<'_>>) {
        let entries = self.stereoisomers(molecule);
        let named = |entry: &StructureEntry| entry.substance.map(|number| self.substance(number));
        let is_spelled_so = |entry: &&StructureEntry| {
            named(entry).is_some_and(|substance| substance.smiles() == molecule.smiles())
        };
        let stereo = match entries[..] {
            [] => return (false, None),
            // A racemate is drawn as one hand, and is not that hand.
            _ if molecule.has_stereo_groups() => return (is_listed(&entries, 0), None),
            _ if !has_stereo_marks(molecule.smiles()) => 0,
            [only] if only.stereo == 0 && named(&only).is_none_or(|s| s.has(flag::UNSPECIFIED)) => {
                return (only.listed, None);
            }
            _ => (entries.iter().find(is_spelled_so))
                .map_or_else(|| stereo_key(&molecule.canonical()), |entry| entry.stereo),
        };
        let same = entries.iter().find(|entry| entry.stereo == stereo);
        (is_listed(&entries, stereo), same.and_then(named))
    }

    fn stereoisomers(&self, molecule: &Molecule) -> SmallVec<[StructureEntry; 4]> {
        let (hashes, hash) = (self.0.neighbours, molecule.neighbour_hash() as u32);
        let [from, to] = [0, 1].map(|end| self.1[(hash >> LOW_BITS) as usize + end] as usize);
        let start =
            from + hashes[from..to].partition_point(|&bytes| u32::from_le_bytes(bytes) < hash);
        let count =
            hashes[start..].iter().take_while(|&&bytes| bytes == hash.to_le_bytes()).count();
        if count == 0 {
            return SmallVec::new();
        }
        let constitution = molecule.constitution_hash() as u32;
        let alike = self.0.structures[start..start + count].iter().map(StructureEntry::unpacked);
        alike.filter(|entry| entry.constitution == constitution).collect()
    }
}

/// Whether a listed entry of one constitution could be the stereoisomer with this key. Inventories
/// often give no stereochemistry, and nor do many users.
pub(super) fn is_listed(entries: &[StructureEntry], stereo: u32) -> bool {
    entries.iter().any(|entry| entry.listed && (stereo == 0 || [0, stereo].contains(&entry.stereo)))
}

impl Substance<'_> {
    pub fn cas(self) -> Cas {
        Cas(u32::from_le_bytes(self.index.0.cas[self.number as usize]))
    }

    pub fn name(self) -> Option<String> {
        let mut text = self.text();
        text.drain(..=text.find(' ')?);
        Some(text)
    }

    /// As the substance is supplied, with any counter-ion or water.
    pub fn smiles(self) -> String {
        let mut text = self.text();
        text.truncate(text.find(' ').unwrap_or(text.len()));
        text
    }

    pub(super) fn has(self, flags: u8) -> bool {
        self.index.0.flags[self.number as usize] & flags != 0
    }

    /// Its name and number, for a message.
    pub(super) fn described(self) -> String {
        self.name().map_or(self.cas().to_string(), |name| format!("{name} ({})", self.cas()))
    }

    fn text(self) -> String {
        let Columns { texts, codes, .. } = &self.index.0;
        let coded = texts.get(self.number as usize);
        let mut bytes = Vec::with_capacity(4 * coded.len());
        coded.iter().for_each(|&code| bytes.extend_from_slice(codes.get(code.into())));
        String::from_utf8(bytes).unwrap_or_default()
    }
}
