//! One element of a compound replaced by another, wholly or in steps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    composition::Composition,
    diagnostic::{InputCode, InputError, Warning},
    element::Element,
    formula::Parsed,
};

use super::request::{self, DEFAULT_LIMIT, MAX_SCORED};
use crate::scoring::composition::answer::{CompositionScore, CompositionScorer};

const SMALLEST_STEP: f64 = 0.01;
/// A substitute is likely if it has this share among all that replace an element in known compounds.
const LIKELY_SHARE: f32 = 0.015;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SubstituteRequest {
    #[cfg_attr(feature = "openapi", schema(example = "LiFePO4"))]
    pub formula: String,
    /// For elements of the formula, what to put in their place, one at a time. An empty list stands
    /// for the likely substitutes, and no `replace` for those of every element.
    #[cfg_attr(feature = "openapi", schema(example = json!({"Fe": ["Mn", "Co"]})))]
    pub replace: Option<BTreeMap<String, Vec<String>>>,
    /// The share of the element that each step replaces, from 0.01 to 1. The default is 1.
    pub step: Option<f64>,
    /// How many of the best to return. The default is 300.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Substitutions {
    /// The answer for the formula itself.
    pub parent: CompositionScore,
    /// How many substitutions were scored.
    pub scored: usize,
    pub warnings: Vec<Warning>,
    /// The most synthesizable first.
    pub results: Vec<Substitution>,
    /// One for each pair of elements. The one whose lowest score is highest comes first.
    pub series: Vec<Series>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Substitution {
    /// From 1.
    pub rank: u32,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub replaced: Element,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub by: Element,
    /// The share of the element that is replaced.
    pub fraction: f64,
    #[serde(flatten)]
    pub score: CompositionScore,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Series {
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub replaced: Element,
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub by: Element,
    /// The steps, which end at 1.
    pub fractions: Vec<f64>,
    /// The score at each step.
    pub synthesizability: Vec<f64>,
    /// The last step before the first that is not synthesizable: 1 if all are, 0 if the first is not.
    pub synthesizable_up_to: f64,
}

impl CompositionScorer<'_> {
    pub fn substitute(&self, request: &SubstituteRequest) -> Result<Substitutions, InputError> {
        let parent = self.score(&[&request.formula]).remove(0)?;
        let fractions = steps(request.step.unwrap_or(1.0))?;
        let pairs = self.pairs(&parent.composition, request.replace.as_ref())?;
        let scored = pairs.len() * fractions.len();
        if scored > MAX_SCORED {
            let detail = format!(
                "That is {scored} substitutions, and the limit is {MAX_SCORED}. Take a larger `step`."
            );
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        let point = |at: usize| (pairs[at / fractions.len()], fractions[at % fractions.len()]);
        let typed = |at: usize| replaced(&parent.composition, point(at).0, point(at).1);
        let reduced: Vec<_> = (0..scored).map(|at| typed(at).reduced()).collect();
        let scores = self.model.synthesizability(&reduced);

        let lowest = |series: &Series| series.synthesizability.iter().copied().fold(1.0, f64::min);
        let series = |(&(replaced, by), scores): (&(Element, Element), &[f64])| {
            let passing = fractions.iter().zip(scores).take_while(|step| *step.1 >= self.threshold);
            Series {
                replaced,
                by,
                fractions: fractions.clone(),
                synthesizability: scores.to_vec(),
                synthesizable_up_to: passing.last().map_or(0.0, |step| *step.0),
            }
        };
        let mut series: Vec<_> =
            pairs.iter().zip(scores.chunks(fractions.len())).map(series).collect();
        series.sort_by(|a, b| lowest(b).total_cmp(&lowest(a)));

        let mut order: Vec<_> = (0..scored).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        order.truncate(request.limit.unwrap_or(DEFAULT_LIMIT));
        let (best, scores) = order.iter().map(|&at| (reduced[at].clone(), scores[at])).unzip();
        let mut answer = self.answers(best, scores);
        let result = |(&at, rank): (&usize, u32)| {
            let ((replaced, by), fraction) = point(at);
            let score = answer(Parsed { composition: typed(at), warnings: Vec::new() });
            Substitution { rank, replaced, by, fraction, score }
        };
        let results = order.iter().zip(1..).map(result).collect();
        Ok(Substitutions { warnings: parent.warnings.clone(), parent, scored, results, series })
    }

    /// Each element to replace with each of its substitutes, once.
    fn pairs(
        &self,
        parent: &Composition,
        replace: Option<&BTreeMap<String, Vec<String>>>,
    ) -> Result<Vec<(Element, Element)>, InputError> {
        let own = || parent.amounts().iter().map(|slot| slot.0);
        let mut pairs = Vec::new();
        for (symbol, substitutes) in replace.into_iter().flatten() {
            let element = request::element(symbol)?;
            if !own().any(|own| own == element) {
                return Err(InputError::option(format!(
                    "The formula has no {element} to replace."
                )));
            }
            if substitutes.is_empty() {
                pairs.extend(self.likely(parent, element));
            }
            for by in substitutes {
                pairs.push((element, request::element(by)?));
            }
        }
        if replace.is_none_or(BTreeMap::is_empty) {
            pairs.extend(own().flat_map(|element| self.likely(parent, element)));
        }
        if let Some((element, _)) = pairs.iter().find(|pair| pair.0 == pair.1) {
            return Err(InputError::option(format!("{element} cannot replace itself.")));
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(pairs)
    }

    /// The new elements that often replace this one, or that give a known compound here.
    fn likely(
        &self,
        parent: &Composition,
        element: Element,
    ) -> impl Iterator<Item = (Element, Element)> {
        let catalogue = self.catalogue.catalogue();
        let is_likely = move |&(_, by): &(Element, Element)| {
            parent.amounts().iter().all(|slot| slot.0 != by)
                && (catalogue.is_some_and(|known| known.share(element, by) >= LIKELY_SHARE)
                    || parent.amounts().len() > 2
                        && self.catalogue.is_known(&replaced(parent, (element, by), 1.0).reduced()))
        };
        Element::all().map(move |by| (element, by)).filter(is_likely)
    }
}

/// The multiples of a step, and 1. A step such as 0.333 is taken as a third.
fn steps(step: f64) -> Result<Vec<f64>, InputError> {
    if !(SMALLEST_STEP..=1.0).contains(&step) {
        let detail = format!("`step` is a number from {SMALLEST_STEP} to 1, not {step}.");
        return Err(InputError::option(detail));
    }
    let parts = step.recip().round();
    let is_even = (parts * step - 1.0).abs() < 2e-3;
    let at = |steps: f64| if is_even { steps / parts } else { (steps * step * 1e9).round() / 1e9 };
    Ok((1..).map(|steps| at(steps.into())).take_while(|&x| x < 1.0).chain([1.0]).collect())
}

fn replaced(parent: &Composition, (element, by): (Element, Element), fraction: f64) -> Composition {
    let parts = |&(own, amount): &(Element, f64)| {
        let moved = if own == element { fraction } else { 0.0 };
        [(own, amount * (1.0 - moved)), (by, amount * moved)]
    };
    parent.amounts().iter().flat_map(parts).collect()
}
