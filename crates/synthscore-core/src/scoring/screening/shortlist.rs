//! The pairs that each model and the control sample pick, joined into one ranked list.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};
use synthscore_cage::formula_and_mass;
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::{
    Pool, Precursor, Screening,
    select::{Grid, Selection, pair_difficulty},
};

const CONTROL: &str = "control";
const HISTOGRAM_BINS: u32 = 50;

/// A pair, as indices of the pool's two lists.
#[derive(Clone, Copy)]
pub struct Pick {
    pub amine: u32,
    pub aldehyde: u32,
    /// Bit n is set if selection n holds the pair.
    pub selections: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SelectionSummary {
    /// A model's id, or `control`.
    pub name: String,
    pub selected: u64,
    /// The hardest selected pair's difficulty under that model.
    pub cutoff: Option<f64>,
}

/// How many pairs all of these selections hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Overlap {
    pub selections: Vec<String>,
    pub pairs: u64,
}

impl Pool {
    /// The amines' difficulties under one model, then the aldehydes'.
    fn difficulties(&self, model: usize) -> [Vec<f64>; 2] {
        [&self.amines, &self.aldehydes]
            .map(|list| list.iter().map(|&at| self.precursor(at).difficulty(model)).collect())
    }

    /// All the pairs by their difficulty under the first model. A bin includes its upper edge.
    pub fn histogram(&self) -> Vec<u64> {
        // A count is one search of the second list for each entry of the first.
        let mut lists = self.difficulties(0);
        lists.sort_by_key(Vec::len);
        let (grid, mut easier) = (Grid::new(&lists[0], &lists[1], None, None), 0);
        let bin = |edge| {
            let edge = f64::from(edge) / f64::from(HISTOGRAM_BINS);
            let within = grid.count(Selection::MaxDifficulty(edge));
            within - std::mem::replace(&mut easier, within)
        };
        (1..=HISTOGRAM_BINS).map(bin).collect()
    }

    /// The amine, then the aldehyde.
    pub fn partners(&self, pick: Pick) -> [Precursor<'_>; 2] {
        [self.amines[pick.amine as usize], self.aldehydes[pick.aldehyde as usize]]
            .map(|at| self.precursor(at))
    }

    /// Each precursor of `picks` once, with the number of its pairs and the rank of the first.
    pub fn needed(&self, picks: &[Pick]) -> impl Iterator<Item = (Precursor<'_>, u64, u64)> {
        let firsts = move |pick: &Pick| {
            [self.amines[pick.amine as usize], self.aldehydes[pick.aldehyde as usize]]
        };
        let mut pairs = vec![0; self.candidates.len()];
        picks.iter().flat_map(firsts).for_each(|first| pairs[first as usize] += 1);
        let sides = picks.iter().flat_map(firsts).zip(0..);
        sides.filter_map(move |(first, side)| {
            let pairs = std::mem::take(&mut pairs[first as usize]);
            (pairs > 0).then(|| (self.precursor(first), pairs, side / 2 + 1))
        })
    }

    pub fn difficulty(&self, pick: Pick, model: usize) -> f64 {
        let [amine, aldehyde] = self.partners(pick).map(|side| side.difficulty(model));
        pair_difficulty(amine, aldehyde)
    }
}

pub struct Shortlist {
    /// The first model's pairs, easiest first; then the others' pairs, ranked by the first model.
    pub picks: Vec<Pick>,
    pub selections: Vec<SelectionSummary>,
}

impl Shortlist {
    /// The names of the selections whose bits are set.
    pub fn names(&self, bits: u8) -> impl Iterator<Item = &str> {
        let held = self.selections.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
        held.map(|(_, selection)| selection.name.as_str())
    }

    /// One entry for every set of two or more selections.
    pub fn overlaps(&self) -> Vec<Overlap> {
        let mut exactly = [0; 256];
        self.picks.iter().for_each(|pick| exactly[usize::from(pick.selections)] += 1);
        let sets = (0..1usize << self.selections.len()).filter(|set| set.count_ones() > 1);
        let overlap = |set: usize| Overlap {
            selections: self.names(set as u8).map(str::to_owned).collect(),
            pairs: (0..256).filter(|bits| bits & set == set).map(|bits| exactly[bits]).sum(),
        };
        sets.map(overlap).collect()
    }

    fn add(&mut self, name: &str, pairs: impl Iterator<Item = Pick>) {
        let bit = 1 << self.selections.len();
        // A sorted index takes a sixth of the memory of a map.
        let pair = |pick: &Pick| (pick.amine, pick.aldehyde);
        let mut earlier: Vec<_> = (0..self.picks.len() as u32).collect();
        earlier.sort_unstable_by_key(|&at| pair(&self.picks[at as usize]));
        let mut selected = 0;
        for pick in pairs {
            match earlier.binary_search_by_key(&pair(&pick), |&at| pair(&self.picks[at as usize])) {
                Ok(found) => self.picks[earlier[found] as usize].selections |= bit,
                Err(_) => self.picks.push(Pick { selections: bit, ..pick }),
            }
            selected += 1;
        }
        self.selections.push(SelectionSummary { name: name.to_owned(), selected, cutoff: None });
    }
}

impl Screening<'_> {
    /// The pairs that a selection by model number `model` may take, under a cap on each precursor.
    pub(super) fn grid(&self, pool: &Pool, model: usize, cap: Option<u64>) -> Grid {
        let [amines, aldehydes] = pool.difficulties(model);
        Grid::new(&amines, &aldehydes, self.options.max_precursor_difficulty, cap)
    }

    pub fn shortlist(&self, pool: &Pool) -> Result<Shortlist, InputError> {
        let pick = |(amine, aldehyde)| Pick { amine, aldehyde, selections: 0 };
        let mut shortlist = Shortlist { picks: Vec::new(), selections: Vec::new() };
        for (at, model) in self.models.iter().enumerate() {
            let grid = self.grid(pool, at, self.options.max_per_precursor);
            let count = self.check_size(grid.count(self.selection))?;
            let mut last = None;
            let pairs = grid.easiest().take(count).map(pick).inspect(|&pair| last = Some(pair));
            shortlist.add(&model.id, pairs);
            shortlist.selections[at].cutoff = last.map(|last| pool.difficulty(last, at));
            self.check_size(shortlist.picks.len() as u64)?;
        }

        let selected = shortlist.selections[0].selected;
        if let Some(control) = self.options.control {
            let size = control.size.unwrap_or(selected).min(pool.pairs());
            let mut random = rand_pcg::Pcg64::seed_from_u64(control.seed.unwrap_or_default());
            let sample =
                rand::seq::index::sample(&mut random, pool.pairs() as usize, size as usize);
            let width = pool.aldehydes.len();
            let pairs = sample.iter().map(|at| pick(((at / width) as u32, (at % width) as u32)));
            shortlist.add(CONTROL, pairs);
            self.check_size(shortlist.picks.len() as u64)?;
        }
        shortlist.picks[selected as usize..].sort_unstable_by_key(|&pick| {
            (pool.difficulty(pick, 0).to_bits(), pick.amine, pick.aldehyde)
        });
        Ok(shortlist)
    }

    pub(super) fn check_size(&self, pairs: u64) -> Result<usize, InputError> {
        if pairs <= self.max_pairs {
            return Ok(pairs as usize);
        }
        let what = if self.options.builds_cages() { "cages" } else { "pairs" };
        let detail = format!(
            "The selection has {pairs} pairs, and the limit is {} {what} a job. Select fewer.",
            self.max_pairs
        );
        Err(InputError::new(InputCode::LimitExceeded, detail))
    }

    /// The formula and mass of the cage that a pair would form.
    pub fn cage_formula(&self, pool: &Pool, pick: Pick) -> (String, f64) {
        let [amine, aldehyde] = pool.partners(pick).map(|side| {
            let counts = side.elements().iter().map(|(symbol, count)| (symbol.as_ref(), *count));
            (counts.collect::<smallvec::SmallVec<[_; 8]>>(), side.mass())
        });
        formula_and_mass(&aldehyde.0, aldehyde.1, &amine.0, amine.1, self.blocks)
    }
}
