//! The rules by which mined recipes are mended or left out.

use std::{cmp::Reverse, collections::BTreeMap};

use rustc_hash::{FxHashMap, FxHashSet};
use synthscore_chem::{
    charge::charge_balance,
    composition::{Composition, Reduced},
    element::Element,
    formula,
};

use super::{
    assemble::{Collection, Entry},
    data::Published,
    reagents,
};
use crate::recipe::{
    Atmosphere,
    corpus::{Compounds, Id},
    precursor::{Kind, Precursor},
    reaction::Reaction,
    target::{MAX_ELEMENTS, Target, VOLATILE},
};

/// A lower temperature is that of drying, and a higher one is a misreading, in °C.
pub const FIRING: std::ops::RangeInclusive<f64> = 300.0..=2200.0;
/// What the miner made of a name or a misprint, and the fuming liquids that are no powders.
#[rustfmt::skip]
const MISREADINGS: &[&str] = &[
    "Mn2O7", "MnO3", "Nb2O3", "Ta2O3", "Mo2O3", "W2O3", "Re2O3", "NiO2", "CuO2", "Cu2O3", "Fe2O4",
    "Li2O3", "Na2O3", "BaO3", "TiO3", "ZrO", "BaCo3", "CaCo3", "SrCo3", "LiMnO4", "C4Mg4O2H2MgO2",
    "Ca2PO4", "Ti(NO3)4", "Nb(NO3)5", "Cr(CH3COO)6", "SiAlON", "Y2O3ZrO2", "Fe2CO3", "CS2",
    "HClO4", "Fe(CO)5", "Fe2(CO)9", "Zr(NO)4", "Fe(NO)3", "Yb(NO)3", "Eu(NO4)3", "V(CH3COCHCOCH3)5",
];

/// For each spelling, the precursor that it stands for. Junk has none.
struct Vocabulary<'a> {
    precursors: Vec<Precursor>,
    meanings: FxHashMap<&'a str, usize>,
}

/// A salt's metal and its anion, which is all that a name such as "cobalt nitrate" gives.
fn salt(precursor: &Precursor) -> Option<(Element, Reduced)> {
    let (anion, metals): (Vec<_>, Vec<_>) =
        precursor.composition.amounts().iter().copied().partition(|own| VOLATILE.contains(own.0));
    let is_salt =
        matches!(precursor.kind, Kind::Nitrate | Kind::Organic | Kind::Carbonate | Kind::Oxalate);
    let &[(metal, _)] = &metals[..] else { return None };
    is_salt.then(|| (metal, Composition::from_iter(anion).reduced()))
}

fn is_compound(precursor: &Precursor, papers: usize, is_known: &dyn Fn(&Reduced) -> bool) -> bool {
    let reduced = precursor.composition.reduced();
    let is_known = is_known(&reduced);
    // The charges of FeAs and MoS2 tell nothing.
    let is_neutral = is_known && precursor.kind == Kind::Binary
        || charge_balance(&reduced).balanced != Some(false);
    let fewest_papers = match precursor.kind {
        Kind::Element => 1,
        // What one or two papers made for themselves is in nobody else's cupboard.
        _ if is_known && precursor.elements.without(VOLATILE).are_several() => 3,
        Kind::Oxide | Kind::Binary if is_known => 2,
        _ if is_known => 1,
        Kind::Nitrate | Kind::Organic | Kind::Ammonium => 3,
        _ => 5,
    };
    is_neutral && papers >= fewest_papers && !MISREADINGS.contains(&&*precursor.formula)
}

impl<'a> Vocabulary<'a> {
    fn new(rows: &[&'a Published], is_known: &dyn Fn(&Reduced) -> bool) -> Self {
        let mut papers = BTreeMap::<&str, FxHashSet<&str>>::new();
        for row in rows {
            for text in &row.precursors {
                papers.entry(text).or_default().insert(row.doi.as_ref().unwrap_or(&row.target));
            }
        }
        let mut spellings: Vec<_> =
            papers.into_iter().map(|(text, papers)| (text, papers.len())).collect();
        spellings.sort_by_key(|own| Reverse(own.1));
        let mut vocabulary = Self { precursors: Vec::new(), meanings: FxHashMap::default() };
        let (mut compounds, mut salts) = (Compounds::default(), FxHashMap::default());
        let reagents = reagents::standard(is_known);
        let standard: FxHashSet<_> = reagents.iter().map(|own| own.composition.reduced()).collect();
        for (text, papers) in spellings {
            let Ok(precursor) = Precursor::parse(if text == "I" { "I2" } else { text }) else {
                continue;
            };
            // The commonest spelling of a compound stands for the others, and for its hydrates.
            // So does the commonest salt of a metal: the miner guessed the charge from the name.
            let same = compounds.named_by(&precursor).map(usize::from);
            let meaning = same.or_else(|| salts.get(&salt(&precursor)?).copied()).or_else(|| {
                let is_sound = standard.contains(&precursor.composition.reduced())
                    || !precursor.is_gas() && is_compound(&precursor, papers, is_known);
                let id = is_sound.then_some(vocabulary.precursors.len())?;
                compounds.insert(&precursor, id as Id);
                salts.extend(salt(&precursor).map(|salt| (salt, id)));
                vocabulary.precursors.push(precursor.clone());
                Some(id)
            });
            vocabulary.meanings.extend(meaning.map(|meaning| (text, meaning)));
        }

        vocabulary
            .precursors
            .extend(reagents.into_iter().filter(|own| compounds.exact(own).is_none()));
        vocabulary
    }

    fn entry(&self, row: &Published) -> Option<Entry> {
        let target = Target::new(formula::parse(&row.target).ok()?.composition);
        let meanings = row.precursors.iter().map(|text| self.meanings.get(text.as_str()).copied());
        let mut set: Vec<_> = meanings.collect::<Option<_>>()?;
        set.sort_unstable();
        set.dedup();
        let precursors = sources(&target, set.iter().map(|&id| &self.precursors[id]))?;
        // A sulfide or an alloy that is said to be fired in air was in a sealed tube.
        let is_oxidising = |own: &Atmosphere| matches!(own, Atmosphere::Air | Atmosphere::O2);
        Some(Entry {
            celsius: row.celsius.filter(|celsius| FIRING.contains(celsius)),
            atmosphere: row.atmosphere.filter(|own| target.class.is_oxide() || !is_oxidising(own)),
            ..Entry::new(row, &precursors)
        })
    }
}

/// The precursors without the fluxes, fuels and solvents, if they then balance.
pub fn sources<'a>(
    target: &Target,
    precursors: impl Iterator<Item = &'a Precursor>,
) -> Option<Vec<&'a Precursor>> {
    let is_source = |precursor: &&Precursor| {
        target
            .slots
            .iter()
            .any(|slot| slot.weight > 0.0 && precursor.elements.contains(slot.element))
    };
    let sources: Vec<_> = precursors.filter(is_source).collect();
    let is_sound = !sources.is_empty()
        && target.elements.count() <= MAX_ELEMENTS
        && sources.iter().all(|own| own.fits(target))
        && Reaction::balance(target, &sources).is_some();
    is_sound.then_some(sources)
}

pub fn clean(rows: &[&Published], is_known: &dyn Fn(&Reduced) -> bool) -> Collection {
    let vocabulary = Vocabulary::new(rows, is_known);
    let entries: Vec<_> = rows.iter().filter_map(|row| vocabulary.entry(row)).collect();
    let with_hydrate = |own: Precursor| {
        let hydrate = reagents::hydrate(&own);
        (own.formula, hydrate)
    };
    Collection {
        precursors: vocabulary.precursors.into_iter().map(with_hydrate).collect(),
        entries,
    }
}
