//! The flags that shape a recipe, and the reading of the lists of formulas that they may name.

use synthscore_chem::formula;
use synthscore_core::{
    recipe::{Method, NOTICE, RecipeOptions},
    scoring::{
        item::{Item, List},
        scorer::ScoreOptions,
    },
};

use super::{flags::choice, input, output::printable};
use crate::{
    jobs::{
        intake::{Chunker, InputShape, Submission, TableOptions},
        lines::Lines,
    },
    settings::Settings,
};

#[derive(clap::Args)]
pub struct RecipeFlags {
    /// The mass of each target to make; by default 1
    #[arg(help_heading = "Recipes", long)]
    grams: Option<f64>,
    /// The only precursors to use, or a table of them. A hydrate is weighed as written
    #[arg(help_heading = "Recipes", long, value_delimiter = ',', value_name = "FORMULAS|FILE")]
    stock: Option<Vec<String>>,
    /// Precursors not to use
    #[arg(help_heading = "Recipes", long, value_delimiter = ',', value_name = "FORMULAS")]
    exclude: Option<Vec<String>>,
    /// Only recipes of this method
    #[arg(help_heading = "Recipes", long, value_parser = choice::<Method>())]
    method: Option<Method>,
}

impl RecipeFlags {
    pub fn options(
        self,
        model: Option<String>,
        settings: &Settings,
    ) -> anyhow::Result<RecipeOptions> {
        let Self { grams, stock, exclude, method } = self;
        let stock = stock.map(|stock| bottles(stock, settings)).transpose()?;
        Ok(RecipeOptions { grams, stock, exclude, method, model })
    }
}

/// A stockroom's table also lists solvents and kits, so rows that are not formulas are left out.
fn bottles(stock: Vec<String>, settings: &Settings) -> anyhow::Result<Vec<String>> {
    let (files, mut bottles): (Vec<_>, Vec<_>) =
        stock.into_iter().partition(|own| input::names_a_file(own));
    for file in files {
        let mut unread = Vec::new();
        for chunk in
            read_formulas(std::slice::from_ref(&file), TableOptions::default(), settings)?.1
        {
            for item in chunk.parse::<Item>()? {
                let is_formula = item.error.is_none() && formula::parse(&item.input).is_ok();
                if is_formula { &mut bottles } else { &mut unread }.push(item.input.into_owned());
            }
        }
        if let Some(first) = unread.first() {
            let text = format!(
                "{file}: left out {} rows that are not formulas; the first is `{first:.60}`",
                unread.len()
            );
            eprintln!("warning: {}", printable(&text));
        }
    }
    Ok(bottles)
}

/// The rows of these arguments, as chunks of items.
pub fn read_formulas(
    inputs: &[String],
    mut table: TableOptions,
    settings: &Settings,
) -> anyhow::Result<(InputShape, Vec<Lines>)> {
    let uploads = input::tables(inputs, &mut table, List::Formulas.field(), settings)?;
    let options = Some(input::json_lines([serde_json::to_value(table)?])?.file);
    let mut chunks = Vec::new();
    let mut gather = |_: &InputShape, chunk| {
        chunks.push(chunk);
        Ok(())
    };
    let mut chunker = Chunker::new(List::Formulas, settings.max_job_rows, &mut gather);
    Submission::Tables { uploads, options }.read(&mut chunker, settings, |_| Ok(()))?;
    let shape = chunker.finish()?;
    shape.warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(&warning.detail)));
    Ok((shape, chunks))
}

/// Tells the user what a recipe is, if the rows have any.
pub fn give_notice(options: &ScoreOptions) {
    if options.asks_for_recipes() {
        eprintln!("{NOTICE}");
    }
}
