//! `recipe`: formulas or files in; what to weigh and how to fire it out.

use std::io::{self, Write};

use rayon::prelude::*;
use reqwest::Method;
use serde::Serialize;
use serde_json::json;
use synthscore_chem::diagnostic::{InputError, Warning};
use synthscore_core::{
    recipe::{NOTICE, Plan, Planner, Precedent, Recipe, RecipeOptions},
    scoring::{
        item::{Echo, Item},
        registry::Registry,
    },
};

use super::{
    Outcome, Server,
    flags::TableFlags,
    input,
    output::{self, Output, printable},
    recipe_flags::{RecipeFlags, read_formulas},
};
use crate::{
    api::problem::{Code, Problem},
    client::{self, Client, ClientError},
    jobs::{
        intake::InputShape,
        kinds::bulk::add_recipe,
        lines::Lines,
        results::{Columns, Exporter, add_error, columns, echo_columns},
    },
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// Formulas, files of them, crystal files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<String>,
    /// How many recipes to give for each target, from 1 to 20; by default 5
    #[arg(long, value_name = "K")]
    top_k: Option<usize>,
    /// The id of a recipe model; by default the built-in one
    #[arg(long, value_name = "ID")]
    model: Option<String>,
    #[command(flatten)]
    recipe: RecipeFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    table: TableFlags,
    #[command(flatten)]
    server: Server,
}

/// One recipe of a target, or why it has none.
#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    echo: Echo<'a>,
    #[serde(flatten)]
    made: Option<Made<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a InputError>,
}

#[derive(Serialize)]
struct Made<'a> {
    formula: &'a str,
    grams: f64,
    #[serde(flatten)]
    recipe: &'a Recipe,
    warnings: &'a Vec<Warning>,
}

type Answer = Result<Plan, InputError>;

enum Source<'a> {
    Here(Box<Planner<'a>>),
    Service(Client, &'a RecipeOptions),
}

impl Source<'_> {
    /// The inner error is the row's own, and stops no other.
    fn plan(&self, item: &Item, top_k: Option<usize>) -> anyhow::Result<Answer> {
        let mut answer = match (&item.error, self) {
            (Some(error), _) => Err(error.clone()),
            (None, Self::Here(planner)) => planner.plan(&item.input, top_k),
            (None, Self::Service(server, options)) => {
                let body = input::joined(json!({"formula": item.input, "top_k": top_k}), options)?;
                match client::send(server.request(Method::POST, "/v1/recipe").json(&body)) {
                    Ok(answer) => Ok(answer.json()?),
                    Err(error) => Err(of_row(error)?),
                }
            }
        };
        if let Ok(plan) = &mut answer {
            plan.warnings.splice(0..0, item.warnings.iter().cloned());
        }
        Ok(answer)
    }
}

/// The service's refusal of one formula. Any other failure ends the command.
fn of_row(error: ClientError) -> Result<InputError, ClientError> {
    use synthscore_chem::diagnostic::InputCode::{InvalidOption, UnknownModel};
    match error {
        ClientError::Refused(Problem { code: Code::Input(code), detail, position, .. })
            if ![InvalidOption, UnknownModel].contains(&code) =>
        {
            Ok(InputError { code, detail, position })
        }
        _ => Err(error),
    }
}

pub fn run(args: Args, settings: &Settings) -> anyhow::Result<Outcome> {
    args.output.format()?;
    Planner::top_k(args.top_k)?;
    let options = args.recipe.options(args.model, settings)?;
    let registry;
    let source = match args.server.client(settings)? {
        Some(client) => Source::Service(client, &options),
        None => {
            registry = Registry::load(&settings.models_dir())?;
            Source::Here(Planner::new(&registry, &options)?.into())
        }
    };
    let (shape, chunks) = read_formulas(&args.inputs, args.table.into(), settings)?;
    let (bar, mut failed) = (output::progress_bar().with_message("targets"), 0);
    bar.set_length(shape.rows);
    let mut each_answer = |each: &mut dyn FnMut(&Item, &Answer) -> io::Result<()>| {
        for chunk in &chunks {
            let items: Vec<Item> = chunk.parse()?;
            let answers = items.par_iter().map(|item| source.plan(item, args.top_k));
            let answers = answers.collect::<anyhow::Result<Vec<_>>>()?;
            failed += answers.iter().filter(|answer| answer.is_err()).count();
            bar.inc(items.len() as u64);
            bar.suspend(|| {
                items.iter().zip(&answers).try_for_each(|(item, answer)| each(item, answer))
            })?;
        }
        anyhow::Ok(())
    };
    if args.output.is_terminal() {
        each_answer(&mut |item, answer| {
            writeln!(io::stdout(), "{}", printable(&sheet(item, answer)))
        })?;
    } else {
        args.output.write(|format, out| {
            let mut exporter = Exporter::new(format, table(&shape), out)?;
            each_answer(&mut |item, answer| exporter.write(&rows(item, answer)))?;
            Ok(exporter.finish()?)
        })?;
    }
    bar.finish_and_clear();
    if (failed as u64) < shape.rows {
        eprintln!("{NOTICE}");
    }
    if failed == 0 {
        return Ok(Outcome::Done);
    }
    eprintln!("{failed} of {} targets have no recipe.", shape.rows);
    Ok(Outcome::RowErrors)
}

fn rows(item: &Item, answer: &Answer) -> Lines {
    let mut lines = Lines::default();
    match answer {
        Ok(Plan { formula, grams, warnings, recipes, .. }) => {
            for recipe in recipes {
                let made = Some(Made { formula, grams: *grams, recipe, warnings });
                lines.push(&Row { echo: item.echo(), made, error: None });
            }
        }
        Err(error) => lines.push(&Row { echo: item.echo(), made: None, error: Some(error) }),
    }
    lines
}

fn table(shape: &InputShape) -> Columns {
    let mut table = echo_columns(shape, |table| columns!(table, Echo: input));
    columns!(table, Made: formula, grams);
    columns!(table, Recipe: rank);
    add_recipe(&mut table, false);
    columns!(table, Made: warnings as Codes);
    add_error(&mut table);
    table
}

/// A target's recipes as text for the terminal.
fn sheet(item: &Item, answer: &Answer) -> String {
    let plan = match answer {
        Ok(plan) => plan,
        Err(error) => return format!("{}: {error}\n", item.input),
    };
    let mut lines = vec![format!("{} g of {}", plan.grams, plan.formula)];
    lines.extend(plan.warnings.iter().map(|warning| format!("warning: {}", warning.detail)));
    for recipe in &plan.recipes {
        let Recipe { rank, reaction, temperature: fired, atmosphere, .. } = recipe;
        let chance = match 100.0 * recipe.probability {
            ..1.0 => "under 1%".to_owned(),
            percent => format!("{percent:.0}%"),
        };
        let mut labelled = |label: &str, texts: Vec<String>| {
            let labels = [label].into_iter().chain(std::iter::repeat(""));
            lines.extend(labels.zip(texts).map(|(label, text)| format!("{label:<10}{text}")));
        };
        labelled("", vec![String::new()]);
        labelled(&format!("{rank}."), vec![format!("{reaction}  ({chance})")]);
        labelled("   Weigh", recipe.precursors.iter().map(|portion| portion.weigh_out()).collect());
        labelled(
            "   Fire",
            vec![format!("{} °C ({} to {}), {atmosphere}", fired.celsius, fired.low, fired.high)],
        );
        labelled("   Read", recipe.precedents.iter().map(citation).collect());
    }
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn citation(precedent: &Precedent) -> String {
    let conditions = [
        precedent.celsius.map(|celsius| format!(", {celsius} °C")),
        precedent.hours.map(|hours| format!(", {hours} h")),
        precedent.atmosphere.map(|atmosphere| format!(", {atmosphere}")),
    ];
    format!(
        "{}: {} from {}{}",
        precedent.doi.as_deref().unwrap_or("your notebook"),
        precedent.target,
        precedent.precursors.join(" + "),
        conditions.into_iter().flatten().collect::<String>()
    )
}
