//! The card of `sascore`, which learns nothing from labels and is only measured on them.

use super::{
    credit,
    recipe::{Fitted, Recipe, Threshold},
};
use crate::scoring::molecule::sascore::Sascore;

pub const RECIPE: Recipe = Recipe {
    name: "sascore",
    description: "SAScore: how unusual the fragments are, plus penalties for complexity; `raw` \
        runs from 1 to 10.",
    fit: |_, _, _| Ok(Fitted { model: Box::new(Sascore), chosen: None }),
    threshold: Threshold::Fixed(1.0 / 3.0, "The threshold is 4 on SAScore's own scale."),
    gives_chances: false,
    least_of_each: 5,
    amend: |card| {
        let labels = std::mem::take(&mut card.training_data);
        card.evaluation =
            format!("For the verdict easy, on {labels} The threshold is 4 on SAScore's own scale.");
        card.training_data = "How often fragments occur in PubChem.".into();
        card.domain = "Drug-like organic molecules.".into();
        card.credit.insert(0, credit::SASCORE.into());
        Ok(())
    },
};
