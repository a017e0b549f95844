//! The flags of `screen` that choose the pairs, and filter their cages.

use synthscore_cage::Label;
use synthscore_core::scoring::screening::{
    Control, Exclude, Goal, Pairing, ScreeningOptions, Select,
};

use super::flags::choice;
use crate::jobs::{CageFilter, CageOrder};

#[derive(clap::Args)]
pub struct ScreeningFlags {
    /// The molecule model that ranks the pairs; `synthscore models list` shows the default
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// The difficulty under which a precursor is reported as easy; by default the model's own
    #[arg(long)]
    threshold: Option<f64>,
    /// More models, each making the same selection beside the first
    #[arg(long, value_delimiter = ',', value_name = "IDS")]
    compare: Option<Vec<String>>,
    /// The model that predicts each pair's cage; by default cage-surrogate
    #[arg(long, value_name = "ID")]
    surrogate: Option<String>,
    /// Keep this share of all pairs, rounded up to a whole pair
    #[arg(long, value_name = "PERCENT", group = "select")]
    top_percent: Option<f64>,
    /// Keep this many pairs
    #[arg(long, value_name = "K", group = "select")]
    top_k: Option<u64>,
    /// Keep the pairs with at most this difficulty
    #[arg(long, value_name = "DIFFICULTY", group = "select")]
    max_difficulty: Option<f64>,
    /// The most pairs that one precursor may be in
    #[arg(long, value_name = "N")]
    max_per_precursor: Option<u64>,
    /// The most difficult that a pair's harder partner may be
    #[arg(long, value_name = "DIFFICULTY")]
    max_precursor_difficulty: Option<f64>,
    /// Leave out precursors that match any of these patterns
    #[arg(long, value_name = "SMARTS")]
    exclude_smarts: Option<Vec<String>>,
    /// Leave out precursors with any of these elements
    #[arg(long, value_delimiter = ',', value_name = "SYMBOLS")]
    exclude_elements: Option<Vec<String>>,
    /// Leave out precursors lighter than this, in g/mol
    #[arg(long, value_name = "MASS")]
    min_mass: Option<f64>,
    /// Leave out precursors heavier than this, in g/mol
    #[arg(long, value_name = "MASS")]
    max_mass: Option<f64>,
    /// Leave out precursors that are on no chemical inventory and not in stock
    #[arg(long)]
    listed_only: bool,
    /// Which precursors pair up; by default diamine-trialdehyde
    #[arg(long, value_parser = choice::<Pairing>())]
    pairing: Option<Pairing>,
    /// Count NH2 on an aromatic carbon as an amine too
    #[arg(long)]
    aromatic_amines: bool,
    /// Add a random sample of this many pairs
    #[arg(long, value_name = "SIZE")]
    control: Option<u64>,
    /// The sample's seed; by default 0
    #[arg(long, value_name = "SEED", requires = "control")]
    control_seed: Option<u64>,
}

impl From<ScreeningFlags> for ScreeningOptions {
    fn from(flags: ScreeningFlags) -> Self {
        let ScreeningFlags { top_percent, top_k, max_difficulty, min_mass, max_mass, .. } = flags;
        let (smarts, elements) = (flags.exclude_smarts, flags.exclude_elements);
        Self {
            model: flags.model,
            threshold: flags.threshold,
            compare: flags.compare,
            surrogate: flags.surrogate,
            select: Some(Select { top_percent, top_k, max_difficulty }),
            max_per_precursor: flags.max_per_precursor,
            max_precursor_difficulty: flags.max_precursor_difficulty,
            exclude: Some(Exclude { smarts, elements, min_mass, max_mass }),
            control: flags
                .control
                .map(|size| Control { size: Some(size), seed: flags.control_seed }),
            listed_only: Some(flags.listed_only),
            pairing: flags.pairing,
            aromatic_amines: Some(flags.aromatic_amines),
            ..Self::default()
        }
    }
}

#[derive(clap::Args)]
pub struct GoalFlags {
    /// Build likely pairs, easiest first, until this many are persistent and within --min-cavity and --max-cavity
    #[arg(long, visible_alias = "count", value_name = "COUNT", conflicts_with_all = ["select", "compare", "control"])]
    goal: Option<u64>,
    /// The most pairs to build for the goal; by default ten for each cage asked for
    #[arg(long, value_name = "N", requires = "goal")]
    max_builds: Option<u64>,
}

impl GoalFlags {
    pub fn within(self, CageFilter { min_cavity, max_cavity, .. }: CageFilter) -> Option<Goal> {
        let Self { goal: count, max_builds } = self;
        count.map(|_| Goal { count, min_cavity, max_cavity, max_builds })
    }
}

#[derive(clap::Args)]
pub struct FilterFlags {
    /// Only the cages with this label
    #[arg(long, value_parser = choice::<Label>())]
    label: Option<Label>,
    /// Only the cages with at least this cavity diameter, in Å
    #[arg(long, value_name = "DIAMETER")]
    min_cavity: Option<f64>,
    /// Only the cages with at most this cavity diameter, in Å
    #[arg(long, value_name = "DIAMETER")]
    max_cavity: Option<f64>,
    /// Order the rows by their cages
    #[arg(long, allow_hyphen_values = true, value_parser = choice::<CageOrder>())]
    sort: Option<CageOrder>,
}

impl From<FilterFlags> for CageFilter {
    fn from(FilterFlags { label, min_cavity, max_cavity, sort }: FilterFlags) -> Self {
        Self { label, min_cavity, max_cavity, sort }
    }
}
