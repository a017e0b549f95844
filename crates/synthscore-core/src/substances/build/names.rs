//! What each name means. Every record lays claim to names, and the claims to one name are weighed.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::record::Record;
use crate::substances::{
    file::{Link, flag},
    name::{Key, Name, folded, without_salt},
};

/// Enough for a message to show what an ambiguous name could mean.
const MAX_CANDIDATES: usize = 4;

/// The strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    Convention,
    Title,
    Synonym,
    /// It follows from one of the record's names and its structure.
    Derived,
    /// The record's title is this name's salt or hydrate.
    Salt,
    /// One of the record's names is this one with a stereodescriptor.
    Stereoisomer,
    /// The record's title is this name with locants.
    TitleIsomer,
    SynonymIsomer,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    key: Key,
    ground: Ground,
    record: u32,
}

/// Each name's key, in order, with its link to a record. Marks the records of `flag::ONE_ISOMER`.
pub fn entries(records: &mut [Record]) -> Vec<(Key, Link, u32)> {
    let mut flat = FxHashMap::default();
    for record in records.iter().filter(|record| record.is_free && !record.has(flag::MARKED)) {
        flat.entry(record.structure.map(|keys| keys.skeleton))
            .or_insert_with(Vec::new)
            .push(record);
    }
    let claims = records.par_iter().enumerate().flat_map_iter(|(at, record)| {
        let flat = flat.get(&record.structure.map(|keys| keys.skeleton));
        let claims = claims(record, flat.map_or(&[], Vec::as_slice)).into_iter();
        claims.map(move |(key, ground)| Claim { key, ground, record: at as u32 })
    });
    let mut claims: Vec<_> = claims.collect();
    claims.par_sort_unstable();
    let mut entries = Vec::new();
    for claims in claims.chunk_by(|a, b| a.key == b.key) {
        let (link, meant) = settle(claims, records);
        entries.extend(meant.iter().take(MAX_CANDIDATES).map(|&at| (claims[0].key, link, at)));
    }
    entries
}

/// The keys that a record could answer to. `flat` are its stereo-free fellows.
fn claims(record: &Record, flat: &[&Record]) -> Vec<(Key, Ground)> {
    let row = &record.row;
    let grounds = [Ground::Title].into_iter().chain(std::iter::repeat(Ground::Synonym));
    let names = (row.names.iter().zip(grounds))
        .chain(row.conventional.iter().map(|name| (name, Ground::Convention)));
    let (mut claims, labels) = (Vec::new(), structure_labels(record));
    let parent = row.names.first().filter(|_| !record.is_free && record.structure.is_some());
    let parent = parent.and_then(|title| Some(Name::new(without_salt(&folded(title))?.0)));
    let parent = parent.map(|Name { stereo, base }| base.key(&stereo.labels()[0]));
    claims.extend(parent.map(|key| (key, Ground::Salt)));

    for (text, ground) in names {
        let Name { stereo, base } = Name::new(text);
        // PubChem gives a racemate the names of its enantiomers, and a salt those of its parent.
        let is_stray = ground == Ground::Synonym
            && !record.has(flag::MARKED | flag::STEREO_NAME)
            && !stereo.is_empty()
            && !stereo.is_only_racemic();
        let is_racemate_of_it = ground == Ground::Synonym
            && stereo.racemic
            && !record.has(flag::RACEMIC)
            && row.smiles.contains('@');
        let own = stereo.labels();
        if is_stray
            || is_racemate_of_it
            || stereo.contradicts(&record.configuration)
            || parent == Some(base.key(&own[0]))
        {
            continue;
        }
        let variants = record.benzene_position.map(|position| base.benzene_variants(position));
        let variants = variants.into_iter().flatten().map(|variant| (variant, Ground::Derived));
        for (base, ground) in [(base.clone(), ground)].into_iter().chain(variants) {
            for (at, label) in own.iter().enumerate() {
                // "DL-alanine" is weak evidence of what "alanine" means.
                let is_weak = stereo.racemic && at > 0;
                claims.push((base.key(label), if is_weak { Ground::Derived } else { ground }));
            }
            claims.extend(labels.iter().map(|label| (base.key(label), Ground::Derived)));
        }
        if !stereo.is_empty() {
            claims.push((base.key(""), Ground::Stereoisomer));
        } else if let Some(family) = base.without_locants() {
            let is_title = ground == Ground::Title;
            claims.push((
                family.key(""),
                if is_title { Ground::TitleIsomer } else { Ground::SynonymIsomer },
            ));
        }
    }
    for name in flat.iter().filter(|_| record.is_free).flat_map(|flat| &flat.row.names) {
        let base = Name::new(name).base;
        claims.extend(labels.iter().map(|label| (base.key(label), Ground::Derived)));
    }
    claims
}

/// The stereo labels that a record's structure proves, without knowing how its atoms are numbered.
fn structure_labels(record: &Record) -> Vec<String> {
    let letters = &record.configuration;
    let is_mixed = |pair: [char; 2]| pair.iter().all(|&letter| letters.contains(letter));
    if letters.is_empty()
        || is_mixed(['e', 'z'])
        || is_mixed(['r', 's'])
        || record.has(flag::UNSPECIFIED | flag::RACEMIC)
    {
        return Vec::new();
    }
    let is_plain = record.has_plain_alkenes && !letters.contains(['r', 's']);
    let words = is_plain.then(|| letters.replace('e', "trans").replace('z', "cis"));
    [letters.clone()].into_iter().chain(words).collect()
}

/// The one record that a name means, or else those that it could mean. `claims` are in order.
fn settle(claims: &[Claim], records: &mut [Record]) -> (Link, Vec<u32>) {
    // A mixture or a complex has no structure to compare, so it is like no other.
    let skeleton = |at: u32| records[at as usize].structure.map(|keys| keys.skeleton).ok_or(at);
    let distinct = |wanted: &dyn Fn(Ground) -> bool| {
        let mut found: Vec<u32> = Vec::new();
        for claim in claims.iter().filter(|claim| wanted(claim.ground)).take(200) {
            if found.iter().all(|&other| skeleton(other) != skeleton(claim.record)) {
                found.push(claim.record);
            }
        }
        found
    };
    let best = claims[0].ground;
    let mut holders: Vec<_> =
        claims.iter().filter(|claim| claim.ground == best).map(|claim| claim.record).collect();
    holders.dedup();
    let rivals = match best {
        Ground::Convention => distinct(&|ground| ground == best),
        Ground::Title => {
            // "Nonylphenol" is a title, for a mixture that the source draws as one isomer.
            let isomers = distinct(&|ground| ground == Ground::TitleIsomer);
            let is_other = |&&isomer: &&u32| skeleton(isomer) != skeleton(holders[0]);
            if isomers.iter().filter(is_other).count() >= 2 {
                holders.iter().for_each(|&at| records[at as usize].flags |= flag::ONE_ISOMER);
                return (Link::Candidate, isomers);
            }
            distinct(&|ground| ground == best)
        }
        Ground::Derived | Ground::Salt => distinct(&|ground| ground == best),
        Ground::Synonym => distinct(&|ground| ground != Ground::Stereoisomer),
        _ => distinct(&|_| true),
    };
    if rivals.len() > 1 {
        let is_direct = best <= Ground::Synonym;
        holders.retain(|holder| is_direct && !rivals.contains(holder));
        return (Link::Candidate, [rivals, holders].concat());
    }
    match best {
        Ground::TitleIsomer | Ground::SynonymIsomer => return (Link::Candidate, Vec::new()),
        Ground::Stereoisomer => return (Link::Candidate, holders),
        _ => {}
    }

    // What is left is one constitution: its salts, its stereoisomers, or a second number for it.
    let record = |at: u32| &records[at as usize];
    let rank = |at: u32| {
        let is_less_particular = record(at).has(flag::STEREO_NAME) && !record(at).has(flag::MARKED);
        (!record(at).is_free, is_less_particular, !record(at).row.listed)
    };
    let top = holders.iter().map(|&at| rank(at)).min();
    holders.retain(|&at| Some(rank(at)) == top);
    let first = record(holders[0]);
    let is_same = |&at: &u32| {
        record(at).structure == first.structure && (first.is_free || best == Ground::Salt)
    };
    if !holders[1..].iter().all(is_same) {
        return (Link::Candidate, holders);
    }
    let stereoisomers = || claims.iter().filter(|claim| claim.ground == Ground::Stereoisomer);
    let is_one_of_them = stereoisomers().any(|claim| claim.record == holders[0]);
    let is_particular = first.has(flag::MARKED) && first.has(flag::STEREO_NAME)
        || first.has(flag::RACEMIC) && stereoisomers().any(|claim| claim.record != holders[0]);
    let link = match best {
        Ground::Salt => Link::Parent,
        Ground::Synonym | Ground::Derived if is_one_of_them && is_particular => Link::Assumed,
        _ => Link::Exact,
    };
    (link, vec![holders[0]])
}
