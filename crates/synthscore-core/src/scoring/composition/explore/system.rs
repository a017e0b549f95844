//! The ranked stoichiometries of a chemical system.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    composition::{Composition, Reduced},
    diagnostic::{InputCode, InputError, Warning},
    element::Element,
    formula::Parsed,
};

use super::{
    candidates::Candidates,
    plausibility::{plausibility, prior},
    request::{self, DEFAULT_LIMIT, MAX_SCORED},
};
use crate::scoring::composition::answer::{CompositionScore, CompositionScorer};

const MAX_ELEMENTS: usize = 6;
/// A binary system is small enough to score whole, as a curve.
const BINARY_COEFFICIENT: u32 = 20;
/// How many candidates a search scores, beside those that are known or computed.
const SHORTLIST: usize = 600;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExploreRequest {
    /// Two to six element symbols. Every result holds all of them.
    #[cfg_attr(feature = "openapi", schema(example = json!(["Li", "Fe", "O"])))]
    pub elements: Vec<String>,
    /// Score every ratio with coefficients up to this, in place of a search for the plausible
    /// ones. For two elements the default is 20.
    pub max_coefficient: Option<u32>,
    /// By default `plausibility` in a search, and `score` where every ratio is scored.
    pub sort: Option<Sort>,
    /// How many of the best to return. The default is 300.
    pub limit: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ExploreSort))]
pub enum Sort {
    /// Known compounds first, then by score, energy, analogy and simplicity together.
    Plausibility,
    /// By synthesizability alone.
    Score,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Exploration {
    /// The largest coefficient of any ratio that was scored.
    pub max_coefficient: u32,
    /// How many distinct ratios were scored.
    pub scored: usize,
    pub sort: Sort,
    pub warnings: Vec<Warning>,
    /// The best first.
    pub results: Vec<Stoichiometry>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Stoichiometry {
    /// From 1.
    pub rank: u32,
    #[serde(flatten)]
    pub score: CompositionScore,
    /// Atomic fractions, to plot the score against.
    pub fractions: Composition,
}

impl CompositionScorer<'_> {
    pub fn explore(&self, request: &ExploreRequest) -> Result<Exploration, InputError> {
        let elements = read_system(&request.elements)?;
        let largest =
            request.max_coefficient.or((elements.len() == 2).then_some(BINARY_COEFFICIENT));
        largest.map_or(Ok(()), |largest| check_coefficient(largest, elements.len()))?;
        let sort = request.sort.unwrap_or(largest.map_or(Sort::Plausibility, |_| Sort::Score));
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);

        let system = Reduced::from_counts(elements.iter().map(|&element| (element, 1)));
        let table = self.hull.and_then(|hull| hull.phases.as_ref());
        let candidates = std::cell::LazyCell::new(|| {
            Candidates::new(&system, table, self.catalogue.catalogue())
        });
        let ratios = match largest {
            Some(largest) => grid(&elements, largest),
            None => self.shortlist(&candidates, limit.clamp(SHORTLIST, MAX_SCORED)),
        };
        let scores = self.model.synthesizability(&ratios);
        let keys = match sort {
            Sort::Plausibility => self.plausibilities(&ratios, &scores, &candidates),
            Sort::Score => scores.iter().map(|&score| (false, score)).collect(),
        };
        let mut order: Vec<_> = (0..ratios.len()).collect();
        // Ties rank the same whatever order the elements came in.
        order.sort_unstable_by(|&a, &b| {
            let best = keys[b].0.cmp(&keys[a].0).then(keys[b].1.total_cmp(&keys[a].1));
            best.then_with(|| (ratios[a].atoms(), &ratios[a]).cmp(&(ratios[b].atoms(), &ratios[b])))
        });
        order.truncate(limit);

        let (best, scores) = order.iter().map(|&at| (ratios[at].clone(), scores[at])).unzip();
        let mut answer = self.answers(best, scores);
        let result = |(&at, rank): (&usize, u32)| {
            let composition =
                ratios[at].counts().iter().map(|&(e, count)| (e, count.into())).collect();
            let score = answer(Parsed { composition, warnings: Vec::new() });
            Stoichiometry { rank, fractions: score.formula.fractions().collect(), score }
        };
        let counts = ratios.iter().flat_map(Reduced::counts);
        Ok(Exploration {
            max_coefficient: counts.map(|slot| slot.1).max().unwrap_or(0),
            scored: ratios.len(),
            sort,
            warnings: self
                .model
                .domain_warning(&elements.iter().map(|&e| (e, 1.0)).collect())
                .into_iter()
                .collect(),
            results: order.iter().zip(1..).map(result).collect(),
        })
    }

    /// Every known or computed candidate, and the likeliest of the rest.
    fn shortlist(&self, candidates: &Candidates, others: usize) -> Vec<Reduced> {
        let (mut certain, mut rest) = (Vec::new(), Vec::new());
        for (ratio, evidence) in candidates.iter() {
            match evidence.computed || self.catalogue.is_known(&ratio) {
                true => certain.push(ratio),
                false => rest.push((prior(&ratio, evidence), ratio)),
            }
        }
        if rest.len() > others {
            rest.select_nth_unstable_by(others, |a, b| {
                b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1))
            });
        }
        certain.extend(rest.into_iter().take(others).map(|(_, ratio)| ratio));
        certain
    }

    /// Whether each ratio is known, and how plausible it is besides.
    fn plausibilities(
        &self,
        ratios: &[Reduced],
        scores: &[f64],
        candidates: &Candidates,
    ) -> Vec<(bool, f64)> {
        let ehulls = self.hull.map_or_else(|| vec![0.0; ratios.len()], |hull| hull.ehull(ratios));
        let key = |((ratio, &score), ehull): ((&Reduced, &f64), f64)| {
            let plausibility = plausibility(ratio, candidates.evidence(ratio), score, ehull);
            (self.catalogue.is_known(ratio), plausibility)
        };
        ratios.iter().zip(scores).zip(ehulls).map(key).collect()
    }
}

fn read_system(symbols: &[String]) -> Result<Vec<Element>, InputError> {
    if !(2..=MAX_ELEMENTS).contains(&symbols.len()) {
        let code =
            if symbols.len() < 2 { InputCode::InvalidOption } else { InputCode::LimitExceeded };
        let detail = format!("A system has 2 to {MAX_ELEMENTS} elements, not {}.", symbols.len());
        return Err(InputError::new(code, detail));
    }
    let mut elements = Vec::new();
    for symbol in symbols {
        let element = request::element(symbol)?;
        if elements.contains(&element) {
            let detail = format!("{element} is listed twice.");
            return Err(InputError::new(InputCode::InvalidOption, detail));
        }
        elements.push(element);
    }
    Ok(elements)
}

fn check_coefficient(asked: u32, elements: usize) -> Result<(), InputError> {
    let fits = |&largest: &u32| (largest as usize).pow(elements as u32) <= MAX_SCORED;
    let most = (1..).take_while(fits).last().unwrap_or(1);
    if (1..=most).contains(&asked) {
        return Ok(());
    }
    Err(InputError::new(
        if asked == 0 { InputCode::InvalidOption } else { InputCode::LimitExceeded },
        format!("For {elements} elements, max_coefficient runs from 1 to {most}, not {asked}."),
    ))
}

/// Every distinct ratio with coefficients from 1 to `largest`.
fn grid(elements: &[Element], largest: u32) -> Vec<Reduced> {
    let ratio = |mut digits: u32| {
        let mut atoms = 0;
        let reduced = Reduced::from_counts(elements.iter().map(|&element| {
            let count = digits % largest + 1;
            digits /= largest;
            atoms += u64::from(count);
            (element, count)
        }));
        (reduced.atoms() == atoms).then_some(reduced)
    };
    (0..largest.pow(elements.len() as u32)).filter_map(ratio).collect()
}
