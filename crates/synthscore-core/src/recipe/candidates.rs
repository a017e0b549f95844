//! The likeliest sets of precursors that balance, and what the ranking network is told of each.

use smallvec::SmallVec;
use synthscore_chem::element::{Element, Elements};

use super::{
    answer::Method,
    corpus::{Assignment, CARRIED, Route, Set},
    index::context,
    neighbours::{ABSENT, Example, Neighbourhood, Sources},
    precursor::Kind,
    reaction::Reaction,
    shelf::Shelf,
    target::{Class, MAX_ELEMENTS, Target},
    votes::{LEVELS, SHARP, Votes},
};
use crate::ml::network::Batch;

/// The most sets that are ranked.
pub const MOST: usize = 20;
/// The partial sets that a search keeps, and a second search if the first finds none that balance.
const BEAMS: [usize; 2] = [48, 1500];

/// The nearest examples whose own sets are tried.
const RELATIVES: usize = 3;

/// The most used precursors each have an input of their own.
const EMBEDDED: usize = 256;
// The sparse inputs, block by block.
const ELEMENTS: usize = EMBEDDED;
const KINDS: usize = ELEMENTS + Element::COUNT;
const CLASSES: usize = KINDS + Kind::COUNT;
const ROUTES: usize = CLASSES + Class::COUNT;
const METHODS: usize = ROUTES + Route::COUNT;
pub const SPARSE: usize = METHODS + 2 * Route::COUNT;
pub const DENSE: usize = 3 * LEVELS + 21;

pub struct Candidate {
    pub set: Set,
    pub assignment: Assignment,
    pub sources: Sources,
    pub reaction: Reaction,
    /// See [`Reaction::reduction`].
    pub reduction: Option<f64>,
    pub kinds: SmallVec<[Kind; 8]>,
}

impl Candidate {
    /// `None` if the set does not balance.
    pub fn new(near: &Neighbourhood, shelf: &Shelf, set: Set) -> Option<Self> {
        let precursors = shelf.compounds(near.corpus, &set);
        let reaction = Reaction::balance(near.target, &precursors)?;
        let assignment = Assignment::new(near.target, &set, &precursors);
        let mut sources = [ABSENT; MAX_ELEMENTS];
        sources
            .iter_mut()
            .zip(&assignment.choices)
            .for_each(|(source, choice)| *source = choice.source);
        let (reduction, kinds) =
            (reaction.reduction(&precursors), precursors.iter().map(|own| own.kind).collect());
        Some(Self { set, assignment, sources, reaction, reduction, kinds })
    }

    /// The sparse inputs that both networks share. `method` is that of the papers to follow.
    pub fn sparse(&self, target: &Target, method: Method) -> impl Iterator<Item = (usize, f32)> {
        let embedded =
            self.set.iter().map(|&id| (usize::from(id), 1.0)).filter(|own| own.0 < EMBEDDED);
        let elements =
            target.slots.iter().map(|slot| (ELEMENTS + slot.element.index(), 2.0 * slot.weight));
        let kinds =
            self.kinds.iter().map(|&kind| (KINDS + kind as usize, 2.0 / self.set.len() as f32));
        let route = self.assignment.route as usize;
        let whole = [
            (CLASSES + target.class as usize, 1.0),
            (ROUTES + route, 1.0),
            (METHODS + method as usize * Route::COUNT + route, 2.0),
        ];
        embedded.chain(elements).chain(kinds).chain(whole)
    }

    /// The oxygen that the metals give up and take up, each scaled to about 1.
    pub fn redox(&self, target: &Target) -> [f32; 2] {
        let reduction = (self.reduction.unwrap_or_default() / target.atoms) as f32;
        [reduction, -reduction].map(|change| 3.0 * change.max(0.0).sqrt())
    }
}

/// The candidates, and one row of inputs for each.
pub struct Shortlist {
    pub candidates: Vec<Candidate>,
    pub inputs: Vec<[f32; DENSE]>,
}

impl Shortlist {
    pub fn new(near: &Neighbourhood, shelf: &Shelf) -> Self {
        let votes = Votes::new(near, shelf);
        let mut searches = BEAMS.iter().map(|&width| search(near, shelf, &votes, width));
        let candidates = searches.find(|found| !found.is_empty()).unwrap_or_default();
        let chances: Vec<_> = candidates.iter().map(|own| votes.chances(&own.assignment)).collect();
        let inputs =
            candidates.iter().zip(&chances).map(|(own, chances)| inputs(near, own, chances));
        Self { inputs: inputs.collect(), candidates }
    }

    pub fn push_to(&self, batch: &mut Batch, target: &Target, method: Method) {
        self.candidates
            .iter()
            .zip(&self.inputs)
            .for_each(|(own, dense)| batch.push(dense, own.sparse(target, method)));
    }
}

#[derive(Clone, Copy)]
struct Partial {
    sources: Sources,
    present: Elements,
    /// Under each route.
    chances: [f32; Route::COUNT],
    chance: f32,
}

fn set_of(sources: &Sources) -> Set {
    let mut set: Set =
        sources.iter().copied().filter(|&id| id != ABSENT && id != CARRIED).collect();
    set.sort_unstable();
    set.dedup();
    set
}

/// A beam search over the slots. The sets of close relatives are tried too, however unusual.
fn search(near: &Neighbourhood, shelf: &Shelf, votes: &Votes, width: usize) -> Vec<Candidate> {
    let start = Partial {
        sources: [ABSENT; _],
        present: Elements::default(),
        chances: Route::ALL
            .map(|route| f32::from(shelf.allows(route)) * votes.routes[SHARP][route as usize]),
        chance: 1.0,
    };
    let mut beam = vec![start];
    for (at, (slot, sources)) in near.target.slots.iter().zip(&votes.slots).enumerate() {
        let mut longer = Vec::with_capacity(beam.len() * sources.len());
        for (from, partial) in beam.iter().enumerate() {
            let is_present = partial.present.contains(slot.element);
            for source in sources.iter().filter(|own| own.id == CARRIED || shelf.has(own.id)) {
                let chances = Route::ALL.map(|route| {
                    partial.chances[route as usize]
                        * source.chances[SHARP][context(route, is_present)]
                });
                let is_new = source.id == CARRIED || !partial.sources[..at].contains(&source.id);
                let chance: f32 = chances.iter().sum();
                longer
                    .extend((is_new && chance > 0.0).then_some((chance, chances, from, source.id)));
            }
        }
        if longer.len() > width {
            longer.select_nth_unstable_by(width, |a, b| b.0.total_cmp(&a.0));
            longer.truncate(width);
        }
        // Relative to the best, so that a long product does not vanish.
        let best = longer.iter().fold(0.0, |best, own| own.0.max(best));
        let extend = |(chance, chances, from, id): (f32, [f32; Route::COUNT], usize, _)| {
            let Partial { mut sources, mut present, .. } = beam[from];
            sources[at] = id;
            if id != CARRIED {
                present = present.union(shelf.compound(near.corpus, id).elements);
            }
            Partial { sources, present, chances: chances.map(|own| own / best), chance }
        };
        beam = longer.into_iter().map(extend).collect();
    }
    beam.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    let slots = near.target.slots.len();
    let is_whole = |example: &&Example| !example.sources[..slots].contains(&ABSENT);
    let relatives = near.own.iter().chain(near.examples.iter().take(RELATIVES)).filter(is_whole);
    let mut found: Vec<Candidate> = Vec::with_capacity(MOST);
    for set in
        relatives.map(|own| &own.sources).chain(beam.iter().map(|own| &own.sources)).map(set_of)
    {
        let is_usable =
            |&id: &_| shelf.has(id) && shelf.compound(near.corpus, id).fits(near.target);
        if set.iter().all(is_usable) && !found.iter().any(|earlier| earlier.set == set) {
            found.extend(
                Candidate::new(near, shelf, set).filter(|own| shelf.allows(own.assignment.route)),
            );
        }
        if found.len() == MOST {
            break;
        }
    }
    found
}

fn inputs(
    near: &Neighbourhood,
    candidate: &Candidate,
    chances: &[(f32, f32); LEVELS],
) -> [f32; DENSE] {
    let target = near.target;
    // For all examples, and for those that agree: broad votes, sharp votes, votes of the same
    // system, records of the same target, and the highest similarity.
    let mut sums = [[0.0f32; 5]; 2];
    for example in &near.examples {
        let of_system = f32::from(example.is_same_system) * example.usage.weight;
        let of_target = f32::from(example.is_same_target()) * example.usage.records.len() as f32;
        let votes = [example.weights[0], example.weights[1], of_system, of_target];
        for sums in &mut sums[..1 + usize::from(example.agrees(&candidate.sources))] {
            sums.iter_mut().zip(votes).for_each(|(sum, votes)| *sum += votes);
            sums[4] = sums[4].max(example.neighbour.similarity);
        }
    }
    let [all, agreeing] = sums;
    let chosen = target.slots.iter().zip(&candidate.sources).filter(|own| *own.1 != CARRIED);
    let (mut lift, mut least_lift, mut most_lift) = (0.0, 0.0f32, 0.0f32);
    for (slot, &source) in chosen {
        for &given in candidate.set.iter().filter(|&&given| given != source) {
            let own = near.index.lift(given, (slot.element, source));
            (lift, least_lift, most_lift) = (lift + own, least_lift.min(own), most_lift.max(own));
        }
    }
    let log = |chance: f32| (chance + 1e-12).ln() / 3.0 + 1.0;
    let closeness = |similarity: f32| -(1.01 - similarity).ln() / 2.0;
    let rarest = candidate.set.iter().map(|&id| near.index.uses_of(id)).fold(f32::MAX, f32::min);
    let [given_up, taken_up] = candidate.redox(target);
    let others = [
        agreeing[0] / (all[0] + 1e-4),
        agreeing[1] / (all[1] + 1e-9),
        agreeing[2] / (all[2] + 0.3),
        agreeing[3] / (all[3] + 0.3),
        log(agreeing[0] + 1e-4) / 2.0,
        log(agreeing[1] + 1e-6) / 2.0,
        all[2].ln_1p() / 2.0,
        all[3].ln_1p() / 2.0,
        log(all[1] + 1e-6) / 2.0,
        closeness(agreeing[4]),
        closeness(all[4]),
        closeness(near.least_covered()),
        lift / candidate.set.len().max(2) as f32,
        least_lift,
        most_lift,
        rarest.ln_1p() / 3.0 - 1.0,
        given_up,
        taken_up,
        f32::from(candidate.reduction.is_some_and(|oxygen| oxygen.abs() < 1e-6)),
        candidate.set.len() as f32
            - target.slots.iter().filter(|slot| slot.weight > 0.0).count() as f32,
        target.slots.len() as f32 / 2.0 - 2.0,
    ];
    let levels =
        chances.iter().flat_map(|&(whole, least)| [log(whole), log(least), 2.0 * whole.sqrt()]);
    let mut values = levels.chain(others);
    std::array::from_fn(|_| values.next().expect("there are this many inputs"))
}
