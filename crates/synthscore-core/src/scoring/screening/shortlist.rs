//! The pairs that each model and the control sample pick, joined into one ranked list.

use rand::SeedableRng;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use synthscore_cage::formula_and_mass;
use synthscore_chem::diagnostic::{InputCode, InputError};

use super::{
    Pool, Precursor, Screening,
    select::{Grid, Selection, pair_difficulty},
};

const CONTROL: &str = "control";
const HISTOGRAM_BINS: u32 = 50;

/// A pair, as places in the pool's two lists.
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

/// One side of a pair.
#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Partner<'a> {
    pub smiles: &'a str,
    /// The ids of every row with this structure.
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<serde_json::Value>))]
    pub ids: &'a [Box<RawValue>],
    pub difficulty: f64,
    pub in_stock: bool,
}

impl Precursor {
    pub fn partner(&self) -> Partner<'_> {
        let (smiles, difficulty) = (&self.first.smiles, self.first.difficulties[0]);
        Partner { smiles, ids: &self.ids, difficulty, in_stock: self.in_stock }
    }
}

impl Pool {
    pub fn pairs(&self) -> u64 {
        self.amines.len() as u64 * self.aldehydes.len() as u64
    }

    /// The amines' difficulties under one model, then the aldehydes'.
    fn difficulties(&self, model: usize) -> [Vec<f64>; 2] {
        [&self.amines, &self.aldehydes]
            .map(|list| list.iter().map(|side| side.first.difficulties[model]).collect())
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
    pub fn partners(&self, pick: Pick) -> [&Precursor; 2] {
        [&self.amines[pick.amine as usize], &self.aldehydes[pick.aldehyde as usize]]
    }

    pub fn difficulty(&self, pick: Pick, model: usize) -> f64 {
        let [amine, aldehyde] = self.partners(pick).map(|side| side.first.difficulties[model]);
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

    fn add(&mut self, name: &str, pairs: Vec<Pick>, cutoff: Option<f64>) {
        let selected = pairs.len() as u64;
        let bit = 1 << self.selections.len();
        self.selections.push(SelectionSummary { name: name.to_owned(), selected, cutoff });
        let places = self.picks.iter().zip(0..).map(|(pick, at)| ((pick.amine, pick.aldehyde), at));
        let places: FxHashMap<_, usize> = places.collect();
        for pick in pairs {
            match places.get(&(pick.amine, pick.aldehyde)) {
                Some(&at) => self.picks[at].selections |= bit,
                None => self.picks.push(Pick { selections: bit, ..pick }),
            }
        }
    }
}

impl Screening<'_> {
    pub fn shortlist(&self, pool: &Pool) -> Result<Shortlist, InputError> {
        let pick = |(amine, aldehyde)| Pick { amine, aldehyde, selections: 0 };
        let mut shortlist = Shortlist { picks: Vec::new(), selections: Vec::new() };
        for (at, model) in self.models.iter().enumerate() {
            let [amines, aldehydes] = pool.difficulties(at);
            let hardest = self.options.max_precursor_difficulty;
            let grid = Grid::new(&amines, &aldehydes, hardest, self.options.max_per_precursor);
            let count = self.check_size(grid.count(self.selection))?;
            let pairs: Vec<_> = grid.easiest().take(count).map(pick).collect();
            let cutoff = pairs.last().map(|&last| pool.difficulty(last, at));
            shortlist.add(&model.id, pairs, cutoff);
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
            shortlist.add(CONTROL, pairs.collect(), None);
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
        let what = if self.options.cages.is_some() { "cages" } else { "pairs" };
        let detail = format!(
            "The selection has {pairs} pairs, and the limit is {} {what} a job. Select fewer.",
            self.max_pairs
        );
        Err(InputError::new(InputCode::LimitExceeded, detail))
    }

    /// The formula and mass of the cage that a pair would form.
    pub fn cage_formula(&self, pool: &Pool, pick: Pick) -> (String, f64) {
        let [amine, aldehyde] = pool.partners(pick).map(|side| {
            let counts =
                side.first.elements.iter().map(|(symbol, count)| (symbol.as_ref(), *count));
            (counts.collect::<smallvec::SmallVec<[_; 8]>>(), side.first.mass)
        });
        formula_and_mass(&aldehyde.0, aldehyde.1, &amine.0, amine.1, self.blocks)
    }
}
