//! The chance of each source of each element, by the votes of the literature.
//!
//! There are three levels: all targets of the class, a broad vote of the neighbours, and a sharp
//! one. Each falls back on the one before where it has few votes.

use synthscore_chem::element::Element;

use super::{
    corpus::{Assignment, CARRIED, Id, Route},
    index::{CONTEXTS, Counts, context},
    neighbours::Neighbourhood,
    precursor::Kind,
    shelf::Shelf,
    target::VOLATILE,
};

pub const LEVELS: usize = 3;
pub const SHARP: usize = LEVELS - 1;

/// How many votes the level before is worth.
const SMOOTHING: [f32; LEVELS] = [2.0, 0.5, 0.3];
/// The share that it keeps however many votes there are, since neighbours may all be one paper's.
const KEPT: f32 = 0.2;

pub struct Source {
    pub id: Id,
    pub chances: [Counts; LEVELS],
}

pub struct Votes {
    /// For each slot, the sources that fit the target.
    pub slots: Vec<Vec<Source>>,
    pub routes: [[f32; Route::COUNT]; LEVELS],
}

impl Votes {
    pub fn new(near: &Neighbourhood, shelf: &Shelf) -> Self {
        let mut routes = [[0.0; Route::COUNT]; LEVELS];
        routes[0] = near.index.routes[near.target.class as usize];
        for example in &near.examples {
            for (level, weight) in (1..).zip(example.weights) {
                routes[level][example.assignment.route as usize] += weight;
            }
        }
        let mut before = [1.0 / Route::COUNT as f32; Route::COUNT];
        for (level, votes) in routes.iter_mut().enumerate() {
            let total = votes.iter().sum::<f32>() + SMOOTHING[level];
            before = std::array::from_fn(|at| (votes[at] + SMOOTHING[level] * before[at]) / total);
            *votes = before;
        }
        Self {
            slots: (0..near.target.slots.len()).map(|at| sources(near, shelf, at)).collect(),
            routes,
        }
    }

    /// At each level, the chance of the whole set and that of its least likely choice.
    pub fn chances(&self, assignment: &Assignment) -> [(f32, f32); LEVELS] {
        let (mut products, mut least) = (self.routes, [1.0f32; LEVELS]);
        for (sources, choice) in self.slots.iter().zip(&assignment.choices) {
            let source = sources.iter().find(|source| source.id == choice.source);
            for level in 0..LEVELS {
                let chances = source.map_or([0.0; CONTEXTS], |source| source.chances[level]);
                let own = chances.iter().skip(choice.is_present.into()).step_by(2);
                products[level]
                    .iter_mut()
                    .zip(own)
                    .for_each(|(product, chance)| *product *= chance);
                least[level] =
                    least[level].min(chances[context(assignment.route, choice.is_present)]);
            }
        }
        std::array::from_fn(|level| (products[level].iter().sum(), least[level]))
    }
}

fn sources(near: &Neighbourhood, shelf: &Shelf, slot: usize) -> Vec<Source> {
    let Neighbourhood { corpus, index, target, .. } = near;
    let element = target.slots[slot].element;
    let ids = shelf.sources(corpus, element).filter(|&id| {
        let precursor = shelf.compound(corpus, id);
        // A salt is no second source of oxygen, nor is anything a source of a gas that it vents.
        precursor.fits(target) && (element != Element::O || precursor.kind == Kind::Oxide)
    });
    let mut sources: Vec<_> = [CARRIED]
        .into_iter()
        .chain(ids)
        .map(|id| Source { id, chances: Default::default() })
        .collect();
    let mut vote = |id: Id, add: &dyn Fn(&mut [Counts; LEVELS])| {
        sources.iter_mut().find(|source| source.id == id).map(|source| add(&mut source.chances))
    };
    for &(id, counts) in index.chosen.get(&(element, target.class)).into_iter().flatten() {
        vote(id, &|votes| votes[0] = counts);
    }
    for neighbour in &near.by_slot[slot] {
        let slots = &corpus.targets[neighbour.target as usize].slots;
        let Some(at) = slots.iter().position(|own| own.element == element) else { continue };
        let [broad, sharp] = neighbour.weights();
        for usage in index.usages_of(neighbour.target) {
            let assignment = &corpus.assignments[usage.records[0] as usize];
            let choice = assignment.choices[at];
            let context = context(assignment.route, choice.is_present);
            vote(choice.source, &|votes| {
                votes[1][context] += broad * usage.weight;
                votes[2][context] += sharp * usage.weight;
            });
        }
    }
    let mut before = by_kind(near, shelf, element, &sources);
    for (level, smoothing) in SMOOTHING.into_iter().enumerate() {
        let kept = if level == 0 { 0.0 } else { KEPT };
        let mut totals = [smoothing; CONTEXTS];
        for source in &sources {
            totals.iter_mut().zip(source.chances[level]).for_each(|(total, votes)| *total += votes);
        }
        for (source, before) in sources.iter_mut().zip(&mut before) {
            let votes = source.chances[level];
            *before = std::array::from_fn(|at| {
                (1.0 - kept) * (votes[at] + smoothing * before[at]) / totals[at] + kept * before[at]
            });
            source.chances[level] = *before;
        }
    }
    sources
}

/// The chances before any vote on this element: chlorides are made from chlorides, whatever the
/// metal. Sources of one kind share its chance by their use.
fn by_kind(
    near: &Neighbourhood,
    shelf: &Shelf,
    element: Element,
    sources: &[Source],
) -> Vec<Counts> {
    let kind = |id| {
        if id == CARRIED { Kind::COUNT } else { shelf.compound(near.corpus, id).kind as usize }
    };
    let uses = |id| near.index.uses_of(id) + 1.0;
    let mut uses_of_kind = [0.0; Kind::COUNT + 1];
    sources.iter().for_each(|source| uses_of_kind[kind(source.id)] += uses(source.id));
    let kinds = &near.index.kinds[near.target.class as usize];
    let mut totals = [f32::MIN_POSITIVE; CONTEXTS];
    let weigh = |source: &Source| {
        let share = uses(source.id) / uses_of_kind[kind(source.id)];
        std::array::from_fn(|context| {
            let is_possible =
                source.id != CARRIED || context % 2 == 1 || VOLATILE.contains(element);
            let weight = f32::from(is_possible) * share * (kinds[kind(source.id)][context] + 0.5);
            totals[context] += weight;
            weight
        })
    };
    let weights: Vec<Counts> = sources.iter().map(weigh).collect();
    weights.iter().map(|own| std::array::from_fn(|at| own[at] / totals[at])).collect()
}
