//! What a screening asks for, and the same once it has been checked.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use synthscore_cage::{Blocks, Topology, TopologyChoice};
use synthscore_chem::{
    diagnostic::InputError,
    molecule::{Smarts, is_element},
};

use super::{Goal, goal::Target, select::Selection, stock::Shelf};
use crate::scoring::{
    cage::CageOptions,
    molecule::MoleculeModel,
    registry::{ModelRef, Registry},
    scorer::check_unit,
    surrogate::Predictor,
};

const DEFAULT_TOP_K: u64 = 10_000;
/// With the control sample, the selections fit the bits of `Pick::selections`.
const MAX_MODELS: usize = 7;
const MAX_PATTERNS: usize = 1000;
const MAX_IN_STOCK: usize = 100_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ScreeningOptions {
    /// The molecule model that ranks the pairs; by default mpscore-general
    pub model: Option<String>,
    /// The difficulty under which a precursor is reported as easy; by default the model's own
    pub threshold: Option<f64>,
    /// More models, each making the same selection beside the first
    pub compare: Option<Vec<String>>,
    pub select: Option<Select>,
    /// In place of `select`: builds likely pairs, easiest first, until it has the cages asked for
    pub goal: Option<Goal>,
    /// The model that predicts each pair's cage; by default cage-surrogate
    pub surrogate: Option<String>,
    /// The most pairs that one precursor may be in
    pub max_per_precursor: Option<u64>,
    /// The most difficult that a pair's harder partner may be
    pub max_precursor_difficulty: Option<f64>,
    pub exclude: Option<Exclude>,
    /// Leave out precursors that are on no chemical inventory and not in stock
    pub listed_only: Option<bool>,
    /// The ids, SMILES, CAS numbers or names of precursors on the shelf, which get difficulty 0
    pub in_stock: Option<Vec<String>>,
    /// Adds a random sample of all the pairs
    pub control: Option<Control>,
    /// Which precursors pair up; by default diamine-trialdehyde
    pub pairing: Option<Pairing>,
    /// Count NH2 on an aromatic carbon as an amine too
    pub aromatic_amines: Option<bool>,
    /// Builds the cage of every pair in the results
    pub cages: Option<CageOptions>,
}

impl ScreeningOptions {
    pub fn builds_cages(&self) -> bool {
        self.cages.is_some() || self.goal.is_some()
    }

    pub(super) fn topology(&self) -> Option<TopologyChoice> {
        self.cages?.topology
    }
}

/// One of the three. The default is `top_k` 10,000.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Select {
    /// Keep this share of all pairs, rounded up to a whole pair
    pub top_percent: Option<f64>,
    /// Keep this many pairs
    pub top_k: Option<u64>,
    /// Keep the pairs with at most this difficulty
    pub max_difficulty: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Exclude {
    /// Leave out precursors that match any of these patterns
    pub smarts: Option<Vec<String>>,
    /// Leave out precursors with any of these elements
    pub elements: Option<Vec<String>>,
    /// Leave out precursors lighter than this, in g/mol
    pub min_mass: Option<f64>,
    /// Leave out precursors heavier than this, in g/mol
    pub max_mass: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Control {
    /// By default, as many pairs as the first model selects.
    pub size: Option<u64>,
    /// By default 0.
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "kebab-case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Pairing {
    #[default]
    DiamineTrialdehyde,
    TriamineDialdehyde,
    TriamineTrialdehyde,
    TetraamineDialdehyde,
    DiamineTetraaldehyde,
    TetraamineTrialdehyde,
    TriamineTetraaldehyde,
}

/// A screening's options, checked against the registry.
pub struct Screening<'a> {
    pub(super) options: &'a ScreeningOptions,
    /// The ranking model, then those compared with it.
    pub models: Vec<ModelRef>,
    pub(super) weights: Vec<&'a MoleculeModel>,
    pub surrogate: ModelRef,
    pub(super) predictor: Predictor<'a>,
    pub(super) selection: Selection,
    pub(super) target: Option<Target>,
    pub(super) patterns: Vec<Smarts>,
    /// Read only when `listed_only` asks about it.
    pub(super) shelf: OnceLock<Shelf>,
    pub(super) amine_groups: u32,
    pub(super) aldehyde_groups: u32,
    pub(super) blocks: Blocks,
    /// The one that was named, or else the pairing's default.
    pub topology: Topology,
    /// The most pairs that the results may hold.
    pub(super) max_pairs: u64,
}

impl<'a> Screening<'a> {
    pub fn new(
        registry: &'a Registry,
        options: &'a ScreeningOptions,
        max_pairs: u64,
    ) -> Result<Self, InputError> {
        check_unit("threshold", options.threshold)?;
        check_unit("max_precursor_difficulty", options.max_precursor_difficulty)?;
        ensure(options.max_per_precursor != Some(0), "`max_per_precursor` is at least 1.")?;
        let in_stock = options.in_stock.as_ref().map_or(0, Vec::len);
        ensure(
            in_stock <= MAX_IN_STOCK,
            format!("`in_stock` takes up to {MAX_IN_STOCK} entries."),
        )?;

        let (mut models, mut weights) = (Vec::<ModelRef>::new(), Vec::new());
        let compared = options.compare.iter().flatten().map(|id| Some(id.as_str()));
        for id in [options.model.as_deref()].into_iter().chain(compared) {
            let (entry, model) = registry.molecule(id)?;
            if models.iter().all(|chosen| chosen.id != entry.card.id) {
                models.push(entry.reference(options.threshold));
                weights.push(model);
            }
        }
        ensure(
            models.len() <= MAX_MODELS,
            format!("A screening takes up to {MAX_MODELS} models."),
        )?;

        let (amine_groups, aldehyde_groups) = match options.pairing.unwrap_or_default() {
            Pairing::DiamineTrialdehyde => (2, 3),
            Pairing::TriamineDialdehyde => (3, 2),
            Pairing::TriamineTrialdehyde => (3, 3),
            Pairing::TetraamineDialdehyde => (4, 2),
            Pairing::DiamineTetraaldehyde => (2, 4),
            Pairing::TetraamineTrialdehyde => (4, 3),
            Pairing::TriamineTetraaldehyde => (3, 4),
        };
        let (topology, blocks) = (options.topology().and_then(TopologyChoice::named))
            .or(Topology::default_for(aldehyde_groups, amine_groups))
            .and_then(|topology| Some((topology, topology.blocks(aldehyde_groups, amine_groups)?)))
            .ok_or_else(|| InputError::option("The topology does not fit the pairing."))?;

        let (entry, surrogate) = registry.surrogate(options.surrogate.as_deref())?;
        let select = options.select.unwrap_or_default();
        let selects =
            select.top_k.is_some() || select.top_percent.or(select.max_difficulty).is_some();
        ensure(
            options.goal.is_none() || !(selects || models.len() > 1 || options.control.is_some()),
            "`goal` chooses the pairs, so it goes with none of `select`, `compare` and `control`.",
        )?;

        let screening = Self {
            options,
            models,
            weights,
            surrogate: entry.reference(None),
            predictor: surrogate.predictor(topology, blocks)?,
            selection: select.checked(max_pairs)?,
            target: options.goal.map(|goal| goal.checked(max_pairs)).transpose()?,
            patterns: options.exclude.as_ref().map_or(Ok(Vec::new()), Exclude::checked)?,
            shelf: OnceLock::new(),
            amine_groups,
            aldehyde_groups,
            blocks,
            topology,
            max_pairs,
        };
        screening.check_size(options.control.and_then(|control| control.size).unwrap_or(0))?;
        Ok(screening)
    }
}

pub(super) fn ensure(holds: bool, otherwise: impl Into<String>) -> Result<(), InputError> {
    if holds { Ok(()) } else { Err(InputError::option(otherwise)) }
}

impl Select {
    fn checked(self, max_pairs: u64) -> Result<Selection, InputError> {
        check_unit("max_difficulty", self.max_difficulty)?;
        match (self.top_percent, self.top_k, self.max_difficulty) {
            (None, None, None) => Ok(Selection::TopK(DEFAULT_TOP_K.min(max_pairs))),
            (Some(percent), None, None) => {
                ensure(percent > 0.0 && percent <= 100.0, "`top_percent` is over 0, up to 100.")?;
                Ok(Selection::TopPercent(percent))
            }
            (None, Some(k), None) => {
                ensure((1..=max_pairs).contains(&k), format!("`top_k` is 1 to {max_pairs} here."))?;
                Ok(Selection::TopK(k))
            }
            (None, None, Some(difficulty)) => Ok(Selection::MaxDifficulty(difficulty)),
            _ => Err(InputError::option(
                "`select` takes only one of `top_percent`, `top_k` and `max_difficulty`.",
            )),
        }
    }
}

impl Exclude {
    /// Gives the compiled patterns.
    fn checked(&self) -> Result<Vec<Smarts>, InputError> {
        for symbol in self.elements.iter().flatten() {
            let advice = "is not an element; write symbols as in Br or Si";
            ensure(is_element(symbol), format!("`exclude.elements`: `{symbol:.20}` {advice}."))?;
        }
        let (lightest, heaviest) =
            (self.min_mass.unwrap_or(0.0), self.max_mass.unwrap_or(f64::MAX));
        ensure(
            0.0 <= lightest && lightest <= heaviest,
            "No mass is between `min_mass` and `max_mass`.",
        )?;
        let patterns = self.smarts.as_deref().unwrap_or_default();
        ensure(
            patterns.len() <= MAX_PATTERNS,
            format!("`exclude.smarts` takes up to {MAX_PATTERNS}."),
        )?;
        let compiled = patterns.iter().map(|pattern| {
            let named = |error| InputError { detail: format!("`{pattern:.80}`: {error}"), ..error };
            Smarts::parse(pattern).map_err(named)
        });
        compiled.collect()
    }
}
