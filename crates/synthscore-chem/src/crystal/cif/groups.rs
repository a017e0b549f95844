//! The settings that a space group's name, number or Hall symbol can stand for.
//!
//! The table is chematic's. Its own look-up takes only the table's spelling, and refuses a name
//! with two origins, so the spellings of real files are indexed here.

use std::borrow::Cow;
use std::sync::{LazyLock, OnceLock};

use chematic_mol::space_group::{SpaceGroup, hall_symbol_operations, space_groups};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::block::{Block, Tag};
use super::symmetry::Operation;

/// The groups with a double glide plane, which are written with an `e` since 1992.
const DOUBLE_GLIDES: [u16; 5] = [39, 41, 64, 67, 68];

pub struct Setting {
    pub name: String,
    pub operations: Cow<'static, [Operation]>,
}

struct Entry {
    group: &'static SpaceGroup,
    operations: OnceLock<Vec<Operation>>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    space_groups().iter().map(|group| Entry { group, operations: OnceLock::new() }).collect()
});

static BY_NAME: LazyLock<FxHashMap<String, Vec<&Entry>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for entry in ENTRIES.iter() {
        spellings(entry.group)
            .into_iter()
            .for_each(|key| by_name.entry(key).or_default().push(entry));
    }
    by_name
});

impl Entry {
    fn setting(&'static self) -> Setting {
        let all = || self.group.operations().into_iter().map(Operation::from).collect();
        Setting { name: self.group.xhm(), operations: self.operations.get_or_init(all).into() }
    }

    /// Whether the cell's angles allow this unique axis, or these axes of a rhombohedral group.
    fn fits(&self, angles: [f64; 3]) -> bool {
        let is = |angle: f64, degrees: f64| (angle - degrees).abs() < 0.5;
        match (self.group.number, self.group.ext) {
            (3..=15, _) => {
                let mut axes = self.group.hm.split(' ').skip(1).zip(angles);
                axes.all(|(axis, angle)| axis != "1" || is(angle, 90.0))
            }
            (_, "H") => is(angles[2], 120.0),
            (_, "R") => !is(angles[2], 120.0) && is(angles[0], angles[2]),
            _ => true,
        }
    }
}

fn spellings(group: &SpaceGroup) -> Vec<String> {
    let mut parts: Vec<_> = group.hm.split(' ').collect();
    let mut names = vec![group.hm.to_owned(), group.short_name.to_owned()];
    match group.number {
        3..=15 => names.push(parts.iter().copied().filter(|&part| part != "1").collect()),
        // Before 1983, Fm-3m was Fm3m.
        200..=206 | 221..=230 => names.push(group.hm.replace('-', "")),
        number if DOUBLE_GLIDES.contains(&number) => {
            if let Some(face) = ["A", "B", "C"].iter().position(|&face| face == parts[0]) {
                parts[face + 1] = "e";
                names.push(parts.concat());
            }
        }
        _ => {}
    }
    let mut keys: Vec<_> = names.iter().map(|name| key(name)).collect();
    keys.sort();
    keys.dedup();
    keys
}

/// A name without what only decorates it: `P2(1)/c`, `P 2_1/c` and `P2₁/c` are `p21/c`.
fn key(name: &str) -> String {
    let mut key = String::new();
    for character in name.nfkc().take(80) {
        match character {
            '\u{304}' | '\u{305}' if !key.is_empty() => key.insert(key.len() - 1, '-'),
            '−' | '–' => key.push('-'),
            '-' | '/' | ':' | '0'..='9' => key.push(character),
            'a'..='z' | 'A'..='Z' => key.push(character.to_ascii_lowercase()),
            _ => {}
        }
    }
    key
}

/// The entries with this name, and the origin or the axes that it ends in.
fn named(name: &str) -> Option<(&'static [&'static Entry], &'static str)> {
    // ICSD marks the origins with S and Z.
    const ENDINGS: [(&str, &str); 12] = [
        ("", ""),
        (":1", "1"),
        (":2", "2"),
        (":h", "H"),
        (":r", "R"),
        ("s", "1"),
        ("z", "2"),
        ("hr", "H"),
        ("h", "H"),
        ("r", "R"),
        ("originchoice1", "1"),
        ("originchoice2", "2"),
    ];
    let find = |key: &str| {
        ENDINGS.iter().find_map(|&(ending, choice)| {
            let name = key.strip_suffix(ending)?;
            let short = |kept| BY_NAME.get(&shortened(name, kept)?);
            Some((&BY_NAME.get(name).or_else(|| short(1)).or_else(|| short(0))?[..], choice))
        })
    };
    find(&key(name))
}

/// A full symbol without its axes, but for the first `kept`: `p21/n21/m21/a` is `pnma`.
fn shortened(key: &str, kept: usize) -> Option<String> {
    if key.matches('/').count() < 2 && !key.contains('3') {
        return None;
    }
    let short = |(at, piece): (usize, &str)| {
        let axes = ["21/", "41/", "42/", "2/", "4/"];
        let short = axes.iter().find_map(|axis| piece.strip_suffix(axis)).filter(|_| at >= kept);
        short.unwrap_or(piece).to_owned()
    };
    Some(key.split_inclusive('/').enumerate().map(short).collect())
}

fn by_hall(symbol: &str) -> Option<Setting> {
    let words = symbol.split([' ', '\t', '_', ';']).filter(|word| !word.is_empty());
    let symbol = words.take(12).collect::<Vec<_>>().join(" ");
    if let Some(entry) = ENTRIES.iter().find(|entry| entry.group.hall.eq_ignore_ascii_case(&symbol))
    {
        return Some(entry.setting());
    }
    let is_plain = symbol.is_ascii() && symbol.len() < 40;
    let operations = is_plain.then(|| hall_symbol_operations(&symbol).ok()).flatten()?;
    Some(Setting {
        operations: operations.into_iter().map(Operation::from).collect(),
        name: symbol,
    })
}

/// The settings that the block could mean, the standard one first. `angles` are its cell's.
pub fn settings(block: &Block, angles: Option<[f64; 3]>) -> Vec<Setting> {
    if let Some(setting) = block.texts(Tag::Hall).find_map(by_hall) {
        return vec![setting];
    }
    let (mut entries, mut choice) = match block.texts(Tag::GroupName).find_map(named) {
        Some((entries, choice)) => (entries.to_vec(), choice),
        None => {
            let mut numbers = block.texts(Tag::GroupNumber).chain(block.texts(Tag::GroupName));
            let number = numbers.find_map(|number| number.parse().ok());
            let is_it = |entry: &&Entry| Some(entry.group.number) == number;
            (ENTRIES.iter().filter(is_it).filter(|e| e.group.standard_setting).collect(), "")
        }
    };
    if choice.is_empty() {
        choice = block.text(Tag::Setting, 0).unwrap_or("");
    }
    let mut prefer = |is_good: &dyn Fn(&Entry) -> bool| {
        if entries.iter().any(|entry| is_good(entry)) {
            entries.retain(|entry| is_good(entry));
        }
    };
    prefer(&|entry| angles.is_none_or(|angles| entry.fits(angles)));
    prefer(&|entry| !choice.is_empty() && entry.group.ext.eq_ignore_ascii_case(choice));
    entries.into_iter().map(Entry::setting).collect()
}
