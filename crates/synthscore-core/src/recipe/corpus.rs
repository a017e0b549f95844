//! The syntheses on record: what each made, from what, and how it was fired.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use synthscore_chem::{
    element::{Element, Elements},
    formula,
};

use super::{
    answer::{Atmosphere, Method},
    precursor::{Anhydride, Kind, Precursor},
    target::{MAX_ELEMENTS, Target},
};
use crate::{ml::artifact::ArtifactError, scoring::composition::elements::FAMILIES};

/// A precursor's place in [`Corpus::precursors`].
pub type Id = u16;
/// Precursors, in the order of their ids.
pub type Set = SmallVec<[Id; 8]>;

/// In place of a source: an earlier slot's source brings the element, or else a gas does.
pub const CARRIED: Id = Id::MAX;

/// A row of a lab's notebook counts as this many papers.
const OWN_WEIGHT: f32 = 10.0;

/// A corpus as a model file holds it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stored {
    /// The most used first, each with the hydrate that it is sold as.
    pub precursors: Vec<(String, Option<String>)>,
    pub targets: Vec<String>,
    /// Each one's DOI. An entry of a lab's notebook has none.
    pub papers: Vec<Option<String>>,
    /// In the order of their targets, and then of their precursors.
    pub records: Vec<Record>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub target: u32,
    pub precursors: Vec<Id>,
    pub celsius: Option<u16>,
    pub hours: Option<f32>,
    pub atmosphere: Option<Atmosphere>,
    pub paper: u32,
    /// As its paper names it.
    pub method: Method,
    /// From the lab's own notebook.
    pub is_own: bool,
}

/// Papers keep to one kind of precursor, so sources are counted apart for each route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Powders,
    Salts,
    Elements,
}

impl Route {
    pub const COUNT: usize = 3;
    pub const ALL: [Self; Self::COUNT] = [Self::Powders, Self::Salts, Self::Elements];

    pub fn of(precursors: &[&Precursor]) -> Self {
        let count =
            |kinds: &[Kind]| precursors.iter().filter(|own| kinds.contains(&own.kind)).count();
        // Ammonium salts are as usual in one route as in another.
        let telling = precursors.len() - count(&[Kind::Ammonium]);
        match (count(&[Kind::Nitrate, Kind::Organic]), count(&[Kind::Element])) {
            (salts, _) if salts > 0 && 2 * salts >= telling => Self::Salts,
            (_, elements) if 2 * elements > telling => Self::Elements,
            _ => Self::Powders,
        }
    }

    pub fn method(self) -> Method {
        if self == Self::Salts { Method::Solution } else { Method::SolidState }
    }
}

/// Where one slot of a target gets its element.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub source: Id,
    /// Whether an earlier slot's source already has the element.
    pub is_present: bool,
}

/// A set of precursors, read as one choice for each of a target's slots.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub route: Route,
    pub choices: SmallVec<[Choice; 6]>,
}

impl Assignment {
    /// Each slot takes the simplest unused precursor that has its element.
    pub fn new(target: &Target, set: &[Id], precursors: &[&Precursor]) -> Self {
        let (mut used, mut present) = (0u32, Elements::default());
        let choose = |slot: &super::target::Slot| {
            let unused = (0..set.len()).filter(|at| used >> at & 1 == 0);
            let simplest = unused
                .filter(|&at| precursors[at].elements.contains(slot.element))
                .min_by_key(|&at| {
                    let shared = precursors[at].elements.common(target.elements);
                    2 * shared.count() - usize::from(shared.contains(Element::O))
                });
            let is_present = present.contains(slot.element);
            if let Some(at) = simplest {
                (used, present) = (used | 1 << at, present.union(precursors[at].elements));
            }
            Choice { source: simplest.map_or(CARRIED, |at| set[at]), is_present }
        };
        Self { route: Route::of(precursors), choices: target.slots.iter().map(choose).collect() }
    }
}

pub struct Corpus {
    pub stored: Stored,
    pub precursors: Vec<Precursor>,
    /// For each precursor, the hydrate that it is sold as.
    pub hydrates: Vec<Option<Precursor>>,
    pub targets: Vec<Target>,
    /// For each family of elements, its weight in each target.
    pub families: Vec<Vec<f32>>,
    /// For each record.
    pub assignments: Vec<Assignment>,
    /// For each record, its say. A paper's series of ten dopings is not ten opinions.
    pub weights: Vec<f32>,
    /// For each element, the precursors that have it.
    pub sources: Vec<Vec<Id>>,
    pub compounds: Compounds,
}

impl Corpus {
    pub fn new(stored: Stored) -> Result<Self, ArtifactError> {
        let malformed = || ArtifactError::Malformed("its recipes are broken".into());
        let precursor = |text: &String| Precursor::parse(text).map_err(|_| malformed());
        let precursors: Vec<_> =
            stored.precursors.iter().map(|own| precursor(&own.0)).collect::<Result<_, _>>()?;
        let hydrates =
            stored.precursors.iter().map(|own| own.1.as_ref().map(precursor).transpose());
        let hydrates = hydrates.collect::<Result<_, _>>()?;
        let target = |text: &String| Some(Target::new(formula::parse(text).ok()?.composition));
        let targets: Vec<_> =
            stored.targets.iter().map(target).collect::<Option<_>>().ok_or_else(malformed)?;
        let mut families = vec![vec![0.0; targets.len()]; FAMILIES];
        for (at, target) in targets.iter().enumerate() {
            families
                .iter_mut()
                .zip(target.families())
                .for_each(|(column, weight)| column[at] = weight);
        }
        let assignment = |record: &Record| {
            let set = &record.precursors;
            let members = set.iter().map(|&id| precursors.get(usize::from(id)));
            let members: SmallVec<[_; 8]> = members.collect::<Option<_>>()?;
            let target = targets.get(record.target as usize)?;
            stored.papers.get(record.paper as usize)?;
            (set.len() <= MAX_ELEMENTS).then(|| Assignment::new(target, set, &members))
        };
        let assignments = stored.records.iter().map(assignment).collect::<Option<_>>();
        let assignments =
            assignments.filter(|_| precursors.len() < 1 << 15).ok_or_else(malformed)?;
        let mut sizes = vec![0.0f32; stored.papers.len()];
        stored.records.iter().for_each(|record| sizes[record.paper as usize] += 1.0);
        let weight = |record: &Record| match record.is_own {
            true => OWN_WEIGHT,
            false => sizes[record.paper as usize].powf(-0.5),
        };
        let weights = stored.records.iter().map(weight).collect();
        let (mut sources, mut compounds) = (vec![Vec::new(); Element::COUNT], Compounds::default());
        for (id, precursor) in (0..).zip(&precursors) {
            precursor.composition.amounts().iter().for_each(|own| sources[own.0.index()].push(id));
            compounds.insert(precursor, id);
        }
        Ok(Self {
            stored,
            precursors,
            hydrates,
            targets,
            families,
            assignments,
            weights,
            sources,
            compounds,
        })
    }
}

/// Finds precursors by composition, so that no spelling matters.
#[derive(Clone, Default)]
pub struct Compounds(FxHashMap<Anhydride, Vec<(i64, Id)>>);

impl Compounds {
    pub fn insert(&mut self, precursor: &Precursor, id: Id) {
        let (anhydride, water) = precursor.anhydride();
        self.0.entry(anhydride).or_default().push((water, id));
    }

    pub fn exact(&self, bottle: &Precursor) -> Option<Id> {
        let (anhydride, water) = bottle.anhydride();
        self.0.get(&anhydride)?.iter().find(|own| own.0 == water).map(|own| own.1)
    }

    /// The compound itself, or that of which the formula spells out a hydrate. Gd(OH)3 does not
    /// name Gd2O3.
    pub fn named_by(&self, bottle: &Precursor) -> Option<Id> {
        if bottle.is_hydrate() { self.within(bottle) } else { self.exact(bottle) }
    }

    /// The compound that the bottle holds: LiOH for LiOH·H2O, and not Li2O.
    pub fn within(&self, bottle: &Precursor) -> Option<Id> {
        let (anhydride, water) = bottle.anhydride();
        let drier = self.0.get(&anhydride)?.iter().filter(|own| own.0 <= water);
        drier.max_by_key(|own| own.0).map(|own| own.1)
    }
}
