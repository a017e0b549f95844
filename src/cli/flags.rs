//! The flags that several commands share, and the options that they stand for.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use synthscore_cage::{Effort, TopologyChoice};
use synthscore_core::scoring::{
    cage::CageOptions,
    scorer::{Choice, ScoreOptions, choice_named, name_of},
};

use super::recipe_flags::RecipeFlags;
use crate::{jobs::intake::TableOptions, settings::Settings};

/// Parses one of an enum's names, and lists them in the help.
pub fn choice<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let listed = T::VARIANTS.iter().map(|choice| {
        let help = choice.get_documentation().map(|help| help.trim_end_matches('.'));
        PossibleValue::new(name_of(choice))
            .aliases(choice.get_serializations())
            .help(help.unwrap_or_default())
    });
    PossibleValuesParser::new(listed).map(|name| choice_named(&name).expect("it is listed"))
}

#[derive(clap::Args)]
pub struct ScoreFlags {
    /// The model's id; `synthscore models list` shows them, and the defaults
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    /// The cut between the two verdicts, from 0 to 1; by default the model's own
    #[arg(long)]
    threshold: Option<f64>,
    /// Extra fields. Compositions: charge_balance, ehull, hosts, analogues, embedding, recipe. SMILES: canonical, explanation
    #[arg(long, value_delimiter = ',', value_name = "FIELDS")]
    include: Option<Vec<String>>,
    #[command(flatten)]
    recipe: RecipeFlags,
    /// The id of a recipe model; by default the built-in one
    #[arg(long, value_name = "ID", help_heading = "Recipes")]
    recipe_model: Option<String>,
}

impl ScoreFlags {
    pub fn options(self, settings: &Settings) -> anyhow::Result<ScoreOptions> {
        let Self { model, threshold, include, recipe, recipe_model } = self;
        let recipe =
            Some(recipe.options(recipe_model, settings)?).filter(|own| *own != Default::default());
        Ok(ScoreOptions { model, threshold, include, recipe })
    }
}

#[derive(clap::Args)]
pub struct TableFlags {
    /// The column of formulas, SMILES, CAS numbers or names
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The column of ids
    #[arg(long, value_name = "NAME")]
    id_column: Option<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl From<TableFlags> for TableOptions {
    fn from(TableFlags { column, id_column, sheet }: TableFlags) -> Self {
        Self { column, id_column, sheet, ..Self::default() }
    }
}

#[derive(clap::Args)]
pub struct CageFlags {
    /// How long to search for the best conformer; by default standard
    #[arg(long, value_parser = choice::<Effort>())]
    effort: Option<Effort>,
    /// By default Tri4Di6, or the usual topology for the precursors' groups; auto compares all that fit
    #[arg(long)]
    topology: Option<TopologyChoice>,
    /// The seed of the conformer search; by default 0
    #[arg(long)]
    seed: Option<u64>,
}

impl From<CageFlags> for CageOptions {
    fn from(CageFlags { effort, topology, seed }: CageFlags) -> Self {
        Self { effort, topology, seed }
    }
}
