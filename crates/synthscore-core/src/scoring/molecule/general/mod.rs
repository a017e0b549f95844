//! `mpscore-general`: the chemists' judgement where they were asked, and route searches elsewhere.
//!
//! Three parts read the same features. One learnt from the chemists' labels and one from route
//! searches. The third, the gate, says how like the chemists' molecules this one is, and so how
//! to mix the other two. A simple substance on a chemical inventory is then made easy.

pub mod adjustment;
pub mod features;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use synthscore_chem::molecule::{Environment, Molecule, Profile};

use self::{
    adjustment::Adjustment,
    features::{DENSE, Features},
};
use super::{
    domain,
    familiarity::Familiarity,
    model::{FragmentModel, Platt, Reading},
    regression::{Regression, Vocabulary},
};
use crate::ml::{
    artifact::{Artifact, ArtifactError},
    trees::masked::MaskedTrees,
};

/// The file of the built-in model.
pub static FILE: &[u8] = include_bytes!("../../../../../../models/mpscore-general.bin");

/// The gate's log-odds at which the chemists' part starts to count, and at which it alone does.
const GATE: [f64; 2] = [-2.0, 1.25];
/// The difficulty of a molecule that is sure to have a route. The chemists ask for more: a gram,
/// in under five steps.
const SURE_ROUTE: f64 = 0.3;
/// The highest difficulty of a simple listed substance.
const LISTED_MOST: f64 = 0.49;
/// Under this, a doubtful listed substance keeps its difficulty.
const LISTED_KNEE: f64 = 0.46;

/// Boosted trees and a logistic regression, which count equally.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub trees: MaskedTrees,
    pub regression: Regression,
}

impl Part {
    pub fn log_odds(&self, Features { dense, known, .. }: &Features) -> f64 {
        let ranks = known.iter().map(|&(rank, _)| rank as usize);
        self.regression.add_to(self.trees.sum(dense, known), dense, ranks) / 2.0
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct General {
    vocabulary: Vocabulary,
    pub(crate) gate: Part,
    pub(crate) chemists: Part,
    pub(crate) routes: Part,
    /// The tautomer hashes of the simple substances on inventories.
    pub(crate) listed: FxHashSet<u64>,
    pub(crate) adjustment: Option<Adjustment>,
    /// That of each fragment of the vocabulary, which saves a search for it.
    #[serde(skip)]
    familiarities: Vec<Familiarity>,
}

impl General {
    pub fn new(vocabulary: Vocabulary, parts: [Part; 3], listed: FxHashSet<u64>) -> Self {
        let [gate, chemists, routes] = parts;
        let familiarities = vocabulary.ids().iter().map(|&id| Familiarity::of(id)).collect();
        Self { vocabulary, gate, chemists, routes, listed, adjustment: None, familiarities }
    }

    fn features(&self, profile: &Profile, hidden: Option<u32>) -> Features {
        let mut fragments = std::borrow::Cow::from(&profile.fragments);
        if let Some(id) = hidden {
            fragments.to_mut().retain(|fragment| fragment.id != id);
        }
        let (mut known, mut has_unknown_atom) = (Vec::with_capacity(fragments.len()), false);
        let familiarities: Vec<_> = (fragments.iter())
            .map(|fragment| match self.vocabulary.rank(fragment.id) {
                Some(rank) => {
                    known.push((rank as u32, fragment.count));
                    self.familiarities[rank]
                }
                None => {
                    has_unknown_atom |= fragment.radius == 0;
                    Familiarity::of(fragment.id)
                }
            })
            .collect();
        let dense = features::dense(profile, &fragments, &familiarities);
        Features { dense, known, has_unknown_atom }
    }

    /// `weight` is that of the chemists' part. A part with none is not run.
    fn mixed(&self, features: &Features, weight: f64) -> f64 {
        let chance = |part: &Part, weight: f64| {
            if weight > 0.0 { Platt::PLAIN.chance(part.log_odds(features)) } else { 0.0 }
        };
        let no_route = chance(&self.routes, 1.0 - weight);
        let by_routes = no_route.max(SURE_ROUTE + (1.0 - 2.0 * SURE_ROUTE) * no_route);
        weight * chance(&self.chemists, weight) + (1.0 - weight) * by_routes
    }
}

/// A listed substance is easy, and a listed cage precursor should come before those that must be
/// made. But the chemists called only a third of the listed polyols, polyacids, polyhalides and
/// aromatic diamines easy, so those are doubtful, and are only brought under the threshold.
fn as_listed(difficulty: f64, is_doubtful: bool) -> f64 {
    if !is_doubtful {
        return LISTED_MOST * difficulty.powi(3);
    }
    let squeezed = LISTED_KNEE
        + (difficulty - LISTED_KNEE) * (LISTED_MOST - LISTED_KNEE) / (1.0 - LISTED_KNEE);
    difficulty.min(squeezed)
}

impl FragmentModel for General {
    fn load(artifact: &Artifact) -> Result<Self, ArtifactError> {
        let Self { vocabulary, gate, chemists, routes, listed, adjustment, .. } =
            artifact.weights()?;
        let parts = [gate, chemists, routes];
        parts.iter().try_for_each(|part| part.regression.check(DENSE, &vocabulary))?;
        adjustment.iter().try_for_each(Adjustment::check)?;
        Ok(Self { adjustment, ..Self::new(vocabulary, parts, listed) })
    }

    fn read<'a>(&'a self, molecule: &Molecule, environments: &'a [Environment]) -> Reading<'a> {
        let profile = molecule.profile(environments);
        let whole = self.features(&profile, None);
        // The weight stays that of the whole molecule, so that an explanation is of difficulty.
        let weight = ((self.gate.log_odds(&whole) - GATE[0]) / (GATE[1] - GATE[0])).clamp(0.0, 1.0);
        let is_doubtful = self.listed.contains(&molecule.tautomer_hash()).then(|| {
            let groups = molecule.groups();
            profile.repeats_a_group && groups.amines.max(groups.aldehydes) < 2
        });
        let outside = whole.has_unknown_atom && is_doubtful.is_none();
        Reading::new(outside.then_some(domain::RARE_ATOM), move |hidden| {
            let hidden = hidden.map(|hidden| hidden.id);
            let partial = hidden.map(|_| self.features(&profile, hidden));
            let mixed = self.mixed(partial.as_ref().unwrap_or(&whole), weight);
            let default = is_doubtful.map_or(mixed, |is_doubtful| as_listed(mixed, is_doubtful));
            self.adjustment.as_ref().map_or(default, |lab| {
                let ids = profile.fragments.iter().map(|fragment| fragment.id);
                let shown = ids.filter(|&id| Some(id) != hidden);
                lab.apply(default, &adjustment::descriptors(&profile), shown)
            })
        })
    }
}
