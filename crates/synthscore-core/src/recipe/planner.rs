//! From a request to its recipes. The endpoint, `include` and the command all come through here.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    composition::Composition,
    diagnostic::{InputCode, InputError, Warning},
    element::Element,
    formula::{self, Parsed},
};

use super::{
    answer::{Hydrate, Method, NOTICE, Plan, Portion, Recipe, significant},
    candidates::{self, Candidate},
    corpus::{CARRIED, Id},
    model::Fitted,
    neighbours::Neighbourhood,
    precedents::precedents,
    precursor::Kind,
    reaction::Reaction,
    shelf::Shelf,
    target::{Class, MAX_ELEMENTS, Target, VOLATILE, molar_mass},
};
use crate::scoring::{
    isolated,
    registry::{ModelRef, Registry},
};

const DEFAULT_TOP_K: usize = 5;
const GRAMS: std::ops::RangeInclusive<f64> = 1e-6..=1e6;
/// Below this similarity to the nearest target on record, the first set is wrong half the time.
const FAMILIAR: f32 = 0.8;
/// An element with fewer votes than this in the target's class has next to no precedent there.
const FEWEST_VOTES: f32 = 2.0;
/// A simple compound with this many votes as a source is one that labs buy.
const COMMON_USES: f32 = 3.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RecipeOptions {
    /// The mass of the target to make; by default 1
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grams: Option<f64>,
    /// The only precursors to use. A hydrate stands for its compound, and is weighed as written
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stock: Option<Vec<String>>,
    /// Precursors not to use, nor their hydrates
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclude: Option<Vec<String>>,
    /// Only recipes of this method. By default any, ranked as in papers on solid-state synthesis
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,
    /// The id of a recipe model; by default the built-in one, `recipe`
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RecipeRequest {
    #[cfg_attr(feature = "openapi", schema(example = "BaTiO3"))]
    pub formula: String,
    /// How many recipes to give, from 1 to 20; by default 5
    pub top_k: Option<usize>,
}

/// A request's options, checked against the registry. One serves any number of targets.
pub struct Planner<'a> {
    fitted: &'a Fitted,
    shelf: Shelf,
    grams: f64,
    pub model: ModelRef,
}

fn no_recipe(detail: String) -> InputError {
    InputError::new(InputCode::NoRecipe, detail)
}

impl<'a> Planner<'a> {
    pub fn new(registry: &'a Registry, options: &RecipeOptions) -> Result<Self, InputError> {
        let (entry, model) = registry.recipe(options.model.as_deref())?;
        let fitted = model.fitted().map_err(|cause| {
            InputError::option(format!("The model `{}` cannot be loaded: {cause}.", entry.card.id))
        })?;
        let grams = options.grams.unwrap_or(1.0);
        if !GRAMS.contains(&grams) {
            let (least, most) = GRAMS.into_inner();
            return Err(InputError::option(format!(
                "`grams` is from {least} to {most}, not {grams:?}."
            )));
        }
        Ok(Self {
            fitted,
            shelf: Shelf::new(&fitted.corpus, options)?,
            grams,
            model: entry.reference(None),
        })
    }

    /// How many recipes a request gets at most.
    pub fn top_k(asked: Option<usize>) -> Result<usize, InputError> {
        let top_k =
            Some(asked.unwrap_or(DEFAULT_TOP_K)).filter(|k| (1..=candidates::MOST).contains(k));
        top_k.ok_or_else(|| {
            InputError::option(format!("`top_k` is from 1 to {}.", candidates::MOST))
        })
    }

    pub fn plan(&self, text: &str, top_k: Option<usize>) -> Result<Plan, InputError> {
        let top_k = Self::top_k(top_k)?;
        let Parsed { composition, mut warnings } = formula::parse(text)?;
        let target = Target::new(composition);
        // The amounts stay as typed, and so does a plain spelling of them: Ca10(PO4)6(OH)2.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "().".contains(c);
        let is_plain = warnings.is_empty()
            && text.chars().all(is_plain)
            && text.starts_with(char::is_alphabetic);
        let formula =
            if is_plain && target.multiple().0 != 1.0 { text.to_owned() } else { target.formula() };
        let recipes = isolated(|| self.recipes(&target, (1.0, &formula), top_k, &mut warnings))?;
        Ok(Plan {
            formula,
            grams: self.grams,
            molar_mass: significant(molar_mass(&target.composition), 7),
            warnings,
            notice: NOTICE.into(),
            model: self.model.clone(),
            recipes,
        })
    }

    /// The best recipe, as `include` adds it. If there is none, a warning says why.
    pub fn best(&self, composition: &Composition, warnings: &mut Vec<Warning>) -> Option<Recipe> {
        let target = Target::new(composition.clone());
        // A crystal's cell is so many formula units.
        let (moles, formula) = Some(target.multiple())
            .filter(|own| own.0.fract() == 0.0)
            .unwrap_or_else(|| (1.0, target.formula()));
        let recipes = self.recipes(&target, (moles, &formula), 1, warnings);
        recipes.map_err(|error| warnings.push(Warning::new("no_recipe", error.detail))).ok()?.pop()
    }

    fn recipes(
        &self,
        target: &Target,
        product: (f64, &str),
        top_k: usize,
        warnings: &mut Vec<Warning>,
    ) -> Result<Vec<Recipe>, InputError> {
        let name = product.1;
        match target.elements.count() {
            1 => {
                return Err(no_recipe(format!(
                    "{name} is an element, which is bought and not made."
                )));
            }
            ..=MAX_ELEMENTS => {}
            _ => {
                let detail = format!("A recipe is for up to {MAX_ELEMENTS} elements.");
                return Err(InputError::new(InputCode::LimitExceeded, detail));
            }
        }
        if target.is_organic() || target.elements.is_subset(VOLATILE) {
            return Err(no_recipe(format!("{name} is not an inorganic solid that firing makes.")));
        }
        if warnings.iter().any(|warning| warning.code == "dopant_ignored") {
            return Err(no_recipe("A dopant can be weighed only with its site and its amount. Write them in the formula, as in Y1.9Eu0.1O3.".into()));
        }
        let near = Neighbourhood::new(&self.fitted.corpus, &self.fitted.index, target);
        let ranked = self.fitted.rank(&near, &self.shelf);
        let recipes = ranked
            .iter()
            .filter_map(|(candidate, chance)| self.recipe(&near, candidate, *chance, product));
        let recipes: Vec<_> = (1..)
            .zip(recipes.take(top_k))
            .map(|(rank, recipe)| Recipe { rank, ..recipe })
            .collect();
        if recipes.is_empty() {
            return Err(no_recipe(self.why_none(target, name)));
        }
        warnings.extend(domain_warning(&near));
        let is_bought = |id| {
            let compound = self.shelf.compound(near.corpus, id);
            let is_usual = near.index.uses_of(id) >= COMMON_USES || target.class == Class::Halide;
            compound.kind != Kind::Complex && is_usual && compound.is(target)
        };
        if self.shelf.sources(near.corpus, target.slots[0].element).any(is_bought) {
            let detail = format!("{name} is itself a usual precursor, which most labs buy.");
            warnings.push(Warning::new("common_precursor", detail));
        }
        Ok(recipes)
    }

    fn recipe(
        &self,
        near: &Neighbourhood,
        candidate: &Candidate,
        chance: f32,
        product: (f64, &str),
    ) -> Option<Recipe> {
        let (corpus, target) = (near.corpus, near.target);
        // In the order of the target's elements, the most electropositive first.
        let mut ids = candidate.set.clone();
        ids.sort_by_key(|id| candidate.sources.iter().position(|source| source == id));
        let bottles: Vec<_> = ids.iter().map(|&id| self.shelf.bottle(corpus, id)).collect();
        let (temperature, atmosphere) =
            self.fitted.networks.conditions.predict(near, candidate, self.shelf.method());
        let reaction = Reaction::balance(target, &bottles)?.under(atmosphere, &bottles);
        let precursors: Vec<_> = ids
            .iter()
            .zip(&reaction.moles)
            .map(|(&id, &moles)| self.portion(target, id, moles))
            .collect();
        Some(Recipe {
            rank: 0,
            probability: significant(chance.into(), 3),
            reaction: reaction.equation(&bottles, product),
            weigh_out: precursors.iter().map(Portion::weigh_out).collect::<Vec<_>>().join("; "),
            precursors,
            method: candidate.assignment.route.method(),
            temperature,
            atmosphere,
            precedents: precedents(near, candidate, temperature.celsius),
        })
    }

    fn portion(&self, target: &Target, id: Id, moles: f64) -> Portion {
        let corpus = &self.fitted.corpus;
        let bottle = self.shelf.bottle(corpus, id);
        let taken = moles * self.grams / molar_mass(&target.composition);
        let hydrate = corpus.hydrates.get(usize::from(id)).and_then(Option::as_ref);
        let hydrate = hydrate.filter(|_| !self.shelf.has_stock()).map(|wet| Hydrate {
            formula: wet.formula.clone(),
            grams: significant(taken / wet.units_of(bottle) * molar_mass(&wet.composition), 7),
        });
        Portion {
            formula: bottle.formula.clone(),
            moles: significant(moles, 10),
            grams: significant(taken * molar_mass(&bottle.composition), 7),
            hydrate,
        }
    }

    fn why_none(&self, target: &Target, name: &str) -> String {
        let corpus = &self.fitted.corpus;
        let is_usable = |id: Id| {
            id != CARRIED && self.shelf.has(id) && self.shelf.compound(corpus, id).fits(target)
        };
        let elements =
            target.slots.iter().map(|slot| slot.element).filter(|&own| !VOLATILE.contains(own));
        let lacking =
            elements.filter(|&element| !self.shelf.sources(corpus, element).any(is_usable));
        let lacking = lacking.map(Element::symbol).collect::<Vec<_>>().join(" or ");
        let which = match (self.shelf.has_stock(), self.shelf.is_restricted()) {
            (true, _) => "the precursors in `stock`",
            (false, true) => "the precursors that are allowed",
            (false, false) => "the precursors on record",
        };
        match lacking.is_empty() {
            true => format!("No set of {which} gives a balanced reaction for {name}."),
            false => format!("None of {which} is a source of {lacking} that suits {name}."),
        }
    }
}

fn domain_warning(near: &Neighbourhood) -> Option<Warning> {
    let target = near.target;
    let votes = |element| -> f32 {
        let chosen = near.index.chosen.get(&(element, target.class));
        chosen.into_iter().flatten().flat_map(|own| own.1).sum()
    };
    let rare = target.slots.iter().find(|slot| votes(slot.element) < FEWEST_VOTES);
    let is_wet = target.class.is_oxide() && target.amount(Element::H) > 0.1 * target.atoms;
    let cause = match rare {
        _ if is_wet => "Hydrates and hydroxides are seldom made by firing".into(),
        Some(slot) => {
            format!("Hardly any compound of this kind with {} is on record", slot.element)
        }
        None if near.nearest() < FAMILIAR => "No target on record is much like this one".into(),
        None => return None,
    };
    Some(Warning::new("outside_domain", format!("{cause}, so the recipe is a guess.")))
}
