//! The precursors that a request allows: the lab's stock, less what it excludes.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use synthscore_chem::{
    diagnostic::{InputCode, InputError},
    element::Element,
};

use super::{
    answer::Method,
    corpus::{Compounds, Corpus, Id, Route},
    planner::RecipeOptions,
    precursor::Precursor,
};

/// The most formulas in `stock`, and in `exclude`.
const MAX_BOTTLES: usize = 2000;

#[derive(Default)]
pub struct Shelf {
    /// The lab's bottle of each compound that it has. `None` allows any.
    bottles: Option<FxHashMap<Id, Precursor>>,
    /// The bottles that no record has. Their ids follow the corpus's.
    unrecorded: Vec<Precursor>,
    excluded: FxHashSet<Id>,
    method: Option<Method>,
}

fn read(option: &str, formulas: &[String]) -> Result<Vec<Precursor>, InputError> {
    if formulas.len() > MAX_BOTTLES {
        let detail = format!("`{option}` takes up to {MAX_BOTTLES} formulas.");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    let parse = |text: &String| {
        Precursor::parse(text)
            .map_err(|cause| InputError::option(format!("`{option}`: `{text:.60}`: {cause}.")))
    };
    formulas.iter().map(parse).collect()
}

impl Shelf {
    pub fn of_method(method: Option<Method>) -> Self {
        Self { method, ..Self::default() }
    }

    pub fn new(corpus: &Corpus, options: &RecipeOptions) -> Result<Self, InputError> {
        let mut shelf = Self::of_method(options.method);
        let excluded = read("exclude", options.exclude.as_deref().unwrap_or_default())?;
        let mut barred = Compounds::default();
        for bottle in &excluded {
            barred.insert(bottle, 0);
            shelf.excluded.extend(corpus.compounds.named_by(bottle));
        }
        let Some(stock) = &options.stock else { return Ok(shelf) };
        if stock.is_empty() {
            return Err(InputError::option(
                "`stock` is empty. Leave it out to allow any precursor.",
            ));
        }
        let mut bottles = FxHashMap::default();
        for bottle in read("stock", stock)? {
            if barred.exact(&bottle).is_some() {
                continue;
            }
            match corpus.compounds.within(&bottle) {
                // Of two bottles of one compound, the first is weighed.
                Some(id) => {
                    bottles
                        .entry(id)
                        .or_insert_with(|| bottle.standing_for(shelf.compound(corpus, id)));
                }
                None if barred.within(&bottle).is_some() || bottle.is_gas() => {}
                None if shelf
                    .unrecorded
                    .iter()
                    .any(|own| own.anhydride().0 == bottle.anhydride().0) => {}
                None => {
                    bottles.insert(
                        (corpus.precursors.len() + shelf.unrecorded.len()) as Id,
                        bottle.clone(),
                    );
                    shelf.unrecorded.push(bottle);
                }
            }
        }
        Ok(Self { bottles: Some(bottles), ..shelf })
    }

    pub fn has_stock(&self) -> bool {
        self.bottles.is_some()
    }

    pub fn is_restricted(&self) -> bool {
        self.has_stock() || !self.excluded.is_empty() || self.method.is_some()
    }

    pub fn has(&self, id: Id) -> bool {
        !self.excluded.contains(&id)
            && self.bottles.as_ref().is_none_or(|bottles| bottles.contains_key(&id))
    }

    /// The method of the papers that the recipes follow.
    pub fn method(&self) -> Method {
        self.method.unwrap_or_default()
    }

    pub fn allows(&self, route: Route) -> bool {
        self.method.is_none_or(|method| method == route.method())
    }

    /// Every compound with this element, whether the shelf has it or not.
    pub fn sources(&self, corpus: &Corpus, element: Element) -> impl Iterator<Item = Id> {
        let unrecorded = (corpus.precursors.len() as Id..).zip(&self.unrecorded);
        let unrecorded = unrecorded.filter(move |own| own.1.elements.contains(element));
        corpus.sources[element.index()].iter().copied().chain(unrecorded.map(|own| own.0))
    }

    pub fn compound<'a>(&'a self, corpus: &'a Corpus, id: Id) -> &'a Precursor {
        let id = usize::from(id);
        corpus.precursors.get(id).unwrap_or_else(|| &self.unrecorded[id - corpus.precursors.len()])
    }

    pub fn compounds<'a>(&'a self, corpus: &'a Corpus, set: &[Id]) -> SmallVec<[&'a Precursor; 8]> {
        set.iter().map(|&id| self.compound(corpus, id)).collect()
    }

    /// What is weighed for a compound.
    pub fn bottle<'a>(&'a self, corpus: &'a Corpus, id: Id) -> &'a Precursor {
        let bottle = self.bottles.as_ref().and_then(|bottles| bottles.get(&id));
        bottle.unwrap_or_else(|| self.compound(corpus, id))
    }
}
