//! The ranked stoichiometries of a chemical system.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    composition::{Composition, Reduced},
    diagnostic::{InputCode, InputError, Warning},
    element::Element,
};

use super::CompositionScorer;

const MAX_ELEMENTS: usize = 6;
/// The most combinations of coefficients that one request scores.
const MAX_COMBINATIONS: u64 = 21_000;
const DEFAULT_COEFFICIENT: u32 = 20;
/// Enough for every ratio of a binary system.
const DEFAULT_LIMIT: usize = 300;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ExploreRequest {
    /// Two to six element symbols. Every result holds all of them.
    #[cfg_attr(feature = "openapi", schema(example = json!(["Li", "Fe", "O"])))]
    pub elements: Vec<String>,
    /// The largest coefficient to try. The default is 20, or 12, 7 and 5 for four to six elements.
    pub max_coefficient: Option<u32>,
    /// How many of the best to return. The default is 300.
    pub limit: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Exploration {
    pub max_coefficient: u32,
    /// How many distinct ratios were scored.
    pub scored: usize,
    pub warnings: Vec<Warning>,
    /// The most synthesizable first.
    pub results: Vec<Stoichiometry>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Stoichiometry {
    pub formula: Reduced,
    /// Atomic fractions, to plot the score against.
    pub fractions: Composition,
    pub synthesizability: f64,
    pub synthesizable: bool,
    pub known: bool,
}

impl CompositionScorer<'_> {
    pub fn explore(&self, request: &ExploreRequest) -> Result<Exploration, InputError> {
        let elements = read_system(&request.elements)?;
        let max_coefficient = max_coefficient(request.max_coefficient, elements.len())?;
        let ratios = ratios(&elements, max_coefficient);
        let mut ranked: Vec<_> =
            self.model.synthesizability(&ratios).into_iter().zip(&ratios).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.truncate(request.limit.unwrap_or(DEFAULT_LIMIT));
        let result = |(synthesizability, formula): (f64, &Reduced)| Stoichiometry {
            formula: formula.clone(),
            fractions: formula.fractions().collect(),
            synthesizability,
            synthesizable: synthesizability >= self.threshold,
            known: self.catalogue.is_known(formula),
        };
        let system = elements.iter().map(|&element| (element, 1.0)).collect();
        Ok(Exploration {
            max_coefficient,
            scored: ratios.len(),
            warnings: self.model.domain_warning(&system).into_iter().collect(),
            results: ranked.into_iter().map(result).collect(),
        })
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
    for symbol in symbols.iter().map(|symbol| symbol.trim()) {
        // Each item is one element, so its case cannot be misread.
        let element = Element::all().find(|element| element.symbol().eq_ignore_ascii_case(symbol));
        let element = element.ok_or_else(|| {
            let detail = format!("'{symbol:.20}' is not the symbol of an element from H to Pu.");
            InputError::new(InputCode::UnsupportedElement, detail)
        })?;
        if elements.contains(&element) {
            let detail = format!("{element} is listed twice.");
            return Err(InputError::new(InputCode::InvalidOption, detail));
        }
        elements.push(element);
    }
    // Ties then rank the same whatever order the elements came in.
    elements.sort();
    Ok(elements)
}

fn max_coefficient(asked: Option<u32>, elements: usize) -> Result<u32, InputError> {
    let fits = |&largest: &u32| u64::from(largest).pow(elements as u32) <= MAX_COMBINATIONS;
    let most = (1..).take_while(fits).last().unwrap_or(1);
    match asked {
        None => Ok(most.min(DEFAULT_COEFFICIENT)),
        Some(asked) if (1..=most).contains(&asked) => Ok(asked),
        Some(asked) => Err(InputError::new(
            if asked == 0 { InputCode::InvalidOption } else { InputCode::LimitExceeded },
            format!("For {elements} elements, max_coefficient runs from 1 to {most}, not {asked}."),
        )),
    }
}

/// Every distinct ratio with coefficients from 1 to `largest`.
fn ratios(elements: &[Element], largest: u32) -> Vec<Reduced> {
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
