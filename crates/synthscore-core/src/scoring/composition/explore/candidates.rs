//! The stoichiometries of a chemical system that are worth scoring.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use synthscore_chem::{
    charge::{main_anion, usual_charges},
    composition::Reduced,
    element::{Element, Elements},
};

use crate::scoring::composition::{
    hull::phases::{LOW, Phases, System},
    plus::catalogue::Catalogue,
};

/// By the number of elements from two: the most atoms of any ratio, and the most beside the anion
/// in a neutral one. Each gives some thousands of ratios.
const MOST_ATOMS: [(u32, u32); 5] = [(40, 40), (32, 50), (20, 30), (16, 21), (14, 17)];
/// An analogy weaker than this is not followed.
const WEAKEST_ANALOGY: f32 = 1e-3;

/// Why a ratio is a candidate.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    /// The table of phases has it.
    pub computed: bool,
    /// The phases with these counts and like elements, each weighted by how alike they are.
    pub analogy: f32,
    /// It is neutral with one usual charge for each element.
    pub neutral: bool,
}

type Counts = SmallVec<[u32; 6]>;

/// Ratios as counts of a system's elements.
pub struct Candidates {
    elements: Vec<Element>,
    found: FxHashMap<Counts, Evidence>,
}

impl Candidates {
    /// `system` has one atom of each of two to six elements.
    pub fn new(system: &Reduced, table: Option<&Phases>, catalogue: Option<&Catalogue>) -> Self {
        let elements: Vec<_> = system.counts().iter().map(|slot| slot.0).collect();
        let mut candidates = Self { elements, found: FxHashMap::default() };
        let (small, beside_anion) = MOST_ATOMS[system.counts().len() - 2];
        each_sum(system.counts().len(), small, &mut |counts| _ = candidates.entry(counts));
        if let Some(anion) = main_anion(system) {
            candidates.add_neutral(anion, beside_anion);
        }
        for phase in
            table.and_then(|table| table.system(system)).into_iter().flat_map(System::phases)
        {
            let counts: Counts = phase.counts.iter().map(|&count| count.into()).collect();
            candidates.entry(&counts).into_iter().for_each(|evidence| evidence.computed = true);
        }
        if let Some((table, catalogue)) = table.zip(catalogue) {
            candidates.add_analogies(table, catalogue);
        }
        candidates
    }

    /// What speaks for a composition of this system, which need not be a candidate.
    pub fn evidence(&self, composition: &Reduced) -> Evidence {
        let counts: Counts = composition.counts().iter().map(|slot| slot.1).collect();
        self.found.get(&counts).copied().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Reduced, Evidence)> {
        self.found.iter().map(|(counts, &evidence)| {
            (
                Reduced::from_counts(self.elements.iter().copied().zip(counts.iter().copied())),
                evidence,
            )
        })
    }

    /// `None` for a multiple of a smaller ratio.
    fn entry(&mut self, counts: &[u32]) -> Option<&mut Evidence> {
        let least = counts.iter().copied().min().unwrap_or(1);
        let is_multiple = (2..=least).any(|factor| counts.iter().all(|count| count % factor == 0));
        (!is_multiple).then(|| self.found.entry(counts.into()).or_default())
    }

    /// Solves for the anion's count, which can so be far larger than the others.
    fn add_neutral(&mut self, anion: Element, most: u32) {
        let charges = |&element: &Element| usual_charges(element).map(i32::from).collect();
        let mut charges: Vec<Vec<i32>> = self.elements.iter().map(charges).collect();
        let Some(slot) = self.elements.iter().position(|&element| element == anion) else { return };
        let Some(own) = charges.remove(slot).into_iter().min().filter(|&own| own < 0) else {
            return;
        };
        let (mut sums, mut longer) = (Vec::new(), Vec::new());
        each_sum(charges.len(), most, &mut |others| {
            sums.splice(.., [0]);
            for (&count, charges) in others.iter().zip(&charges) {
                let step = |sum: &i32| {
                    charges.iter().map(|q| q * count as i32).zip(std::iter::repeat(*sum))
                };
                longer.splice(.., sums.iter().flat_map(step).map(|(charge, sum)| sum + charge));
                longer.sort_unstable();
                longer.dedup();
                std::mem::swap(&mut sums, &mut longer);
            }
            for sum in sums.iter().filter(|&&sum| sum > 0 && sum % own == 0) {
                let mut counts = Counts::from(others);
                counts.insert(slot, (sum / own).unsigned_abs());
                self.entry(&counts).into_iter().for_each(|evidence| evidence.neutral = true);
            }
        });
    }

    /// Puts this system's elements in place of those of other systems' stable phases.
    fn add_analogies(&mut self, table: &Phases, catalogue: &Catalogue) {
        let row =
            |other| self.elements.iter().map(|&own| likeness(catalogue, own, other)).collect();
        let likeness: Vec<SmallVec<[f32; 6]>> = Element::all().map(row).collect();
        let (size, own) =
            (self.elements.len(), self.elements.iter().copied().collect::<Elements>());
        for system in table.systems().filter(|system| system.size() == size) {
            if system.elements().all(|element| own.contains(element)) {
                continue;
            }
            let rows: SmallVec<[&[f32]; 6]> =
                system.elements().map(|e| &*likeness[e.index()]).collect();
            each_matching(&rows, 1.0, &mut SmallVec::new(), &mut |slots, weight| {
                for phase in system.phases().take_while(|phase| phase.height <= LOW) {
                    let mut counts = Counts::from_elem(0, size);
                    slots.iter().zip(phase.counts).for_each(|(&slot, &n)| counts[slot] = n.into());
                    self.entry(&counts).into_iter().for_each(|evidence| evidence.analogy += weight);
                }
            });
        }
    }
}

/// From 0 to 1: how readily two elements take each other's place in known compounds.
fn likeness(catalogue: &Catalogue, a: Element, b: Element) -> f32 {
    if a == b {
        1.0
    } else {
        (5.0 * (catalogue.share(a, b) * catalogue.share(b, a)).sqrt()).min(0.8)
    }
}

/// Visits every way to give each row a slot of its own, with the product of their weights.
fn each_matching(
    rows: &[&[f32]],
    weight: f32,
    slots: &mut SmallVec<[usize; 6]>,
    visit: &mut impl FnMut(&[usize], f32),
) {
    let Some(row) = rows.get(slots.len()) else { return visit(slots, weight) };
    for (slot, own) in row.iter().enumerate() {
        if weight * own >= WEAKEST_ANALOGY && !slots.contains(&slot) {
            slots.push(slot);
            each_matching(rows, weight * own, slots, visit);
            slots.pop();
        }
    }
}

/// Visits every list of `length` positive counts that add up to at most `most`.
fn each_sum(length: usize, most: u32, visit: &mut impl FnMut(&[u32])) {
    let (mut counts, mut sum) = (Counts::from_elem(1, length), length as u32);
    loop {
        visit(&counts);
        let mut slot = 0;
        while sum == most {
            if slot + 1 == length {
                return;
            }
            sum -= std::mem::replace(&mut counts[slot], 1) - 1;
            slot += 1;
        }
        counts[slot] += 1;
        sum += 1;
    }
}
