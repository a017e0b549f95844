//! Counts over the records, and the lists that find similar targets. Training builds one from each
//! part of the corpus, so that no record votes for itself.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use synthscore_chem::element::Element;

use super::{
    answer::Method,
    conditions::scaled,
    corpus::{CARRIED, Choice, Corpus, Id, Record, Route},
    precursor::Kind,
    target::Class,
};

/// The say of a paper on sol-gel synthesis, beside one on solid-state synthesis.
const SOL_GEL: f32 = 0.4;

/// A route, and whether the element is already present.
pub const CONTEXTS: usize = 2 * Route::COUNT;
pub type Counts = [f32; CONTEXTS];

pub fn context(route: Route, is_present: bool) -> usize {
    2 * route as usize + usize::from(is_present)
}

/// The records that made one target from one set of precursors.
pub struct Usage {
    /// Places in the corpus's records.
    pub records: SmallVec<[u32; 2]>,
    /// Its votes. A target's grow with the square root of its records.
    pub weight: f32,
    pub is_own: bool,
}

pub struct Index {
    pub usages: Vec<Usage>,
    /// For each target, its part of `usages`.
    pub spans: Vec<Range<u32>>,
    /// For each element, the targets that have it, with its weight in each.
    pub postings: Vec<Vec<(u32, f32)>>,
    /// For each target, its class and its share of oxygen.
    pub outlines: Vec<(Class, f32)>,
    /// For each target, the mean of its solid-state firings.
    pub temperatures: Vec<Option<f32>>,
    /// The targets of the lab's notebook.
    pub own: Vec<u32>,
    /// How often each source was chosen for an element, in a class of targets.
    pub chosen: FxHashMap<(Element, Class), Vec<(Id, Counts)>>,
    /// The same for each kind of source, of any element. The last stands for [`CARRIED`].
    pub kinds: [[Counts; Kind::COUNT + 1]; Class::COUNT],
    pub routes: [[f32; Route::COUNT]; Class::COUNT],
    /// How often each precursor, each element and each pair of precursors was used, and each
    /// precursor beside each element.
    pub uses: Vec<f32>,
    pub element_uses: Vec<f32>,
    pub pairs: FxHashMap<(Id, Id), f32>,
    beside: Vec<[f32; Element::COUNT]>,
}

impl Index {
    /// Of the records at the places that `keep` accepts.
    pub fn new(corpus: &Corpus, keep: impl Fn(usize) -> bool) -> Self {
        let precursors = corpus.precursors.len();
        let mut index = Self {
            usages: Vec::new(),
            spans: vec![0..0; corpus.targets.len()],
            postings: vec![Vec::new(); Element::COUNT],
            outlines: corpus.targets.iter().map(|own| (own.class, own.oxygen_share())).collect(),
            temperatures: vec![None; corpus.targets.len()],
            own: Vec::new(),
            chosen: FxHashMap::default(),
            kinds: [[[0.0; _]; _]; _],
            routes: [[0.0; _]; _],
            uses: vec![0.0; precursors],
            element_uses: vec![0.0; Element::COUNT],
            pairs: FxHashMap::default(),
            beside: vec![[0.0; _]; precursors],
        };
        let kept: Vec<(u32, &Record)> =
            (0..).zip(&corpus.stored.records).filter(|own| keep(own.0 as usize)).collect();
        let weight = |records: &[(u32, &Record)]| -> f32 {
            records
                .iter()
                .map(|own| {
                    corpus.weights[own.0 as usize]
                        * if own.1.method == Method::Solution { SOL_GEL } else { 1.0 }
                })
                .sum()
        };
        for records in kept.chunk_by(|a, b| a.1.target == b.1.target) {
            let (target, start) = (records[0].1.target, index.usages.len() as u32);
            let damping = (records.len() as f32).powf(0.5);
            for same in records.chunk_by(|a, b| a.1.precursors == b.1.precursors) {
                let usage = Usage {
                    records: same.iter().map(|own| own.0).collect(),
                    weight: weight(same) / damping,
                    is_own: same.iter().any(|own| own.1.is_own),
                };
                index.count(corpus, &usage);
                index.usages.push(usage);
            }
            index.spans[target as usize] = start..index.usages.len() as u32;
            let fired = records.iter().filter(|own| own.1.method == Method::SolidState);
            let fired = fired.filter_map(|own| Some(scaled(own.1.celsius?.into())));
            let count = fired.clone().count();
            index.temperatures[target as usize] =
                (count > 0).then(|| fired.sum::<f32>() / count as f32);
            index.own.extend(records.iter().any(|own| own.1.is_own).then_some(target));
            for slot in
                corpus.targets[target as usize].slots.iter().filter(|slot| slot.weight > 0.0)
            {
                index.postings[slot.element.index()].push((target, slot.weight));
            }
        }
        index
    }

    fn count(&mut self, corpus: &Corpus, usage: &Usage) {
        let (first, weight) = (usage.records[0] as usize, usage.weight);
        let record = &corpus.stored.records[first];
        let (target, assignment) =
            (&corpus.targets[record.target as usize], &corpus.assignments[first]);
        self.routes[target.class as usize][assignment.route as usize] += weight;
        for (slot, &Choice { source, is_present }) in target.slots.iter().zip(&assignment.choices) {
            let context = context(assignment.route, is_present);
            let chosen = self.chosen.entry((slot.element, target.class)).or_default();
            let at = chosen.iter().position(|own| own.0 == source).unwrap_or_else(|| {
                chosen.push((source, Counts::default()));
                chosen.len() - 1
            });
            chosen[at].1[context] += weight;
            let kind = corpus
                .precursors
                .get(usize::from(source))
                .map_or(Kind::COUNT, |own| own.kind as usize);
            self.kinds[target.class as usize][kind][context] += weight;
            self.element_uses[slot.element.index()] += weight;
            if source != CARRIED {
                self.uses[usize::from(source)] += weight;
                target.slots.iter().for_each(|other| {
                    self.beside[usize::from(source)][other.element.index()] += weight
                });
            }
        }
        for (at, &one) in record.precursors.iter().enumerate() {
            for &other in &record.precursors[..at] {
                *self.pairs.entry((other, one)).or_default() += weight;
            }
        }
    }

    pub fn usages_of(&self, target: u32) -> &[Usage] {
        let span = &self.spans[target as usize];
        &self.usages[span.start as usize..span.end as usize]
    }

    /// 0 for a bottle that is in no record.
    pub fn uses_of(&self, id: Id) -> f32 {
        self.uses.get(usize::from(id)).copied().unwrap_or_default()
    }

    /// The log of how much likelier `source` is for `element` where `given` is used too.
    pub fn lift(&self, given: Id, (element, source): (Element, Id)) -> f32 {
        const SMOOTHING: f32 = 4.0;
        let usual = (self.uses_of(source) + 0.5) / (self.element_uses[element.index()] + 1.0);
        let together = self.pairs.get(&(given.min(source), given.max(source))).unwrap_or(&0.0);
        let chances = self.beside.get(usize::from(given)).map_or(0.0, |own| own[element.index()]);
        ((together / usual + SMOOTHING) / (chances + SMOOTHING)).ln()
    }
}
