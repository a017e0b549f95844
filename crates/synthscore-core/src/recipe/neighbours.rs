//! The targets on record that are most like a new one.

use synthscore_chem::element::Element;

use super::{
    corpus::{Assignment, Corpus, Id},
    index::{Index, Usage},
    target::{MAX_ELEMENTS, Target},
};

/// The neighbours that vote on each element.
const VOTERS: usize = 40;
/// How fast a neighbour's say falls with its distance, in a broad vote and in a sharp one.
const SHARPNESS: [f32; 2] = [10.0, 45.0];
/// The share of the similarity that comes from families of elements, and not from the elements.
const BY_FAMILY: f32 = 0.45;
/// What is left of the similarity to a target of another class.
const OTHER_CLASS: f32 = 0.6;
/// What a difference in the share of oxygen costs in similarity.
const OXYGEN_COST: f32 = 0.3;

/// In place of a source: the neighbour lacks the element.
pub const ABSENT: Id = Id::MAX - 1;

/// One source for each slot of the new target.
pub type Sources = [Id; MAX_ELEMENTS];

#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub target: u32,
    /// 1 for the same composition.
    pub similarity: f32,
}

impl Neighbour {
    /// Its say in a broad vote, and in a sharp one that only near relatives sway.
    pub fn weights(self) -> [f32; 2] {
        SHARPNESS.map(|sharpness| (sharpness * (self.similarity - 1.0)).exp())
    }
}

/// How a neighbour was made, in terms of the new target's slots.
pub struct Example<'a> {
    pub neighbour: Neighbour,
    pub usage: &'a Usage,
    pub assignment: &'a Assignment,
    pub sources: Sources,
    pub weights: [f32; 2],
    /// Whether it has the same elements as the new target.
    pub is_same_system: bool,
}

impl Example<'_> {
    /// Whether it took each element that it shares from the same source.
    pub fn agrees(&self, sources: &Sources) -> bool {
        let pairs = self.sources.iter().zip(sources);
        pairs.fold(true, |all, (&own, &other)| all & ((own == ABSENT) | (own == other)))
    }

    pub fn is_same_target(&self) -> bool {
        self.neighbour.similarity > 0.9999
    }
}

pub struct Neighbourhood<'a> {
    pub corpus: &'a Corpus,
    pub index: &'a Index,
    pub target: &'a Target,
    /// For each slot, the nearest targets that have its element, the nearest first.
    pub by_slot: Vec<Vec<Neighbour>>,
    /// How the nearest targets of all were made, the nearest first.
    pub examples: Vec<Example<'a>>,
    /// How the nearest target of the lab's notebook was made.
    pub own: Vec<Example<'a>>,
}

fn keep_nearest(neighbours: &mut Vec<Neighbour>, most: usize) {
    let order = |a: &Neighbour, b: &Neighbour| {
        b.similarity.total_cmp(&a.similarity).then(a.target.cmp(&b.target))
    };
    if neighbours.len() > most {
        neighbours.select_nth_unstable_by(most, order);
        neighbours.truncate(most);
    }
    neighbours.sort_unstable_by(order);
}

impl<'a> Neighbourhood<'a> {
    pub fn new(corpus: &'a Corpus, index: &'a Index, target: &'a Target) -> Self {
        let mut cosines = vec![0.0f32; corpus.targets.len()];

        for (column, weight) in
            corpus.families.iter().zip(target.families()).filter(|own| own.1 > 0.0)
        {
            cosines.iter_mut().zip(column).for_each(|(sum, own)| *sum += BY_FAMILY * weight * own);
        }
        for slot in &target.slots {
            for &(other, weight) in &index.postings[slot.element.index()] {
                cosines[other as usize] += (1.0 - BY_FAMILY) * slot.weight * weight;
            }
        }
        let oxygen = target.oxygen_share();

        let neighbour = |other: u32| {
            let (class, own_oxygen) = index.outlines[other as usize];
            let kinship = if class == target.class { 1.0 } else { OTHER_CLASS };
            let similarity =
                kinship * cosines[other as usize] - OXYGEN_COST * (oxygen - own_oxygen).abs();
            Neighbour { target: other, similarity }
        };
        let nearest_with = |element: Element| {
            let (mut nearest, mut floor) = (Vec::with_capacity(3 * VOTERS), f32::MIN);
            for &(other, _) in &index.postings[element.index()] {
                // The similarity is at most the cosine, which rules out nearly all at a glance.
                if cosines[other as usize] > floor {
                    nearest.extend(Some(neighbour(other)).filter(|own| own.similarity > floor));
                    if nearest.len() == 3 * VOTERS {
                        keep_nearest(&mut nearest, VOTERS);
                        floor = nearest[VOTERS - 1].similarity;
                    }
                }
            }
            keep_nearest(&mut nearest, VOTERS);
            nearest
        };
        let mut by_slot: Vec<_> =
            target.slots.iter().map(|slot| nearest_with(slot.element)).collect();
        let mut overall = by_slot.concat();
        keep_nearest(&mut overall, usize::MAX);
        overall.dedup_by_key(|own| own.target);
        overall.truncate(VOTERS);
        if let Some(at) = target.slots.iter().position(|slot| slot.element == Element::O) {
            by_slot[at].clone_from(&overall);
        }
        let mut own = index.own.iter().map(|&other| neighbour(other)).collect();
        keep_nearest(&mut own, 1);
        let mut found =
            Self { corpus, index, target, by_slot, examples: Vec::new(), own: Vec::new() };
        found.examples = found.examples_of(&overall);
        found.own = found.examples_of(&own);
        found.own.retain(|example| example.usage.is_own && example.neighbour.similarity > 0.0);
        found
    }

    fn examples_of(&self, neighbours: &[Neighbour]) -> Vec<Example<'a>> {
        let mut examples = Vec::with_capacity(2 * neighbours.len());
        for &neighbour in neighbours {
            let other = &self.corpus.targets[neighbour.target as usize];
            for usage in self.index.usages_of(neighbour.target) {
                let assignment = &self.corpus.assignments[usage.records[0] as usize];
                let mut sources = [ABSENT; MAX_ELEMENTS];
                for (slot, source) in self.target.slots.iter().zip(&mut sources) {
                    let at = other.slots.iter().position(|own| own.element == slot.element);
                    *source = at.map_or(ABSENT, |at| assignment.choices[at].source);
                }
                let weights = neighbour.weights().map(|weight| weight * usage.weight);
                let is_same_system = other.elements == self.target.elements;
                examples.push(Example {
                    neighbour,
                    usage,
                    assignment,
                    sources,
                    weights,
                    is_same_system,
                });
            }
        }
        examples
    }

    /// The similarity of the nearest target on record.
    pub fn nearest(&self) -> f32 {
        self.examples.first().map_or(0.0, |example| example.neighbour.similarity)
    }

    /// The least, over the target's elements, of the similarity of the nearest target that has it.
    pub fn least_covered(&self) -> f32 {
        let nearest = self.by_slot.iter().map(|all| all.first().map_or(0.0, |own| own.similarity));
        nearest.fold(1.0, f32::min)
    }
}
