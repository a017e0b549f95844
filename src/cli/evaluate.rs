//! `evaluate`: the papers' figures on the reference data, or a model's on the user's labelled file.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use synthscore_core::{
    models::{self, Evaluate},
    scoring::registry::{Model, Registry},
    train::{Figure, TrainOptions, comparison::Comparison},
};

use super::{
    output::{self, Output},
    train::Data,
};
use crate::{
    jobs::results::{Columns, columns},
    settings::Settings,
};

#[derive(clap::Args)]
pub struct Args {
    /// A model's id, or `all` for every built-in and published model
    model: String,
    #[command(flatten)]
    data: Data,
    /// On your own file, measure at this threshold; by default the model's own
    #[arg(long)]
    threshold: Option<f64>,
    /// The weight of recall against precision in F-beta
    #[arg(long, default_value_t = 0.2)]
    beta: f64,
    /// On your own file, draw the precision-recall curves into this SVG file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args, settings: &Settings) -> anyhow::Result<()> {
    args.output.format()?;
    let registry = Registry::load(&settings.models_dir())?;
    let options = args.data.options(args.model.clone(), None)?;
    let named = || {
        registry.get(&args.model).with_context(|| {
            format!("there is no model `{}`; see `synthscore models list`", args.model)
        })
    };
    let figures = if options.data.is_dir() {
        ensure!(
            args.svg.is_none() && args.threshold.is_none(),
            "--svg and --threshold need a labelled file as --data"
        );
        let models = match args.model.as_str() {
            "all" => registry
                .models()
                .iter()
                .map(AsRef::as_ref)
                .filter(|model| evaluator(model).is_some())
                .collect(),
            _ => vec![named()?],
        };
        let figures = models.into_iter().map(|model| on_reference_data(model, &options));
        let mut figures = figures.collect::<anyhow::Result<Vec<_>>>()?.concat();
        // Several models come with the same baseline.
        let mut seen = std::collections::HashSet::new();
        figures.retain(|figure| seen.insert((figure.model.clone(), figure.measure.clone())));
        figures
    } else {
        let comparison = Comparison::on_file(
            &registry,
            named()?,
            &options.data,
            options.label_column.as_deref(),
            args.threshold,
        )?;
        for note in &comparison.notes {
            options.progress.suspend(|| eprintln!("warning: {}", output::printable(note)));
        }
        if let Some(path) = &args.svg {
            output::write_file(path, |out| Ok(out.write_all(comparison.svg()?.as_bytes())?))?;
        }
        comparison.figures(args.beta)
    };
    options.progress.finish_and_clear();
    let mut table = Columns::new(&[]);
    columns!(table, Figure: model, measure, value, paper);
    args.output.write_rows(
        table,
        figures
            .into_iter()
            .map(|figure| Figure { value: (figure.value * 1e4).round() / 1e4, ..figure }),
    )
}

/// A lab's own model has none: nothing says which reference rows it has seen.
fn evaluator(model: &Model) -> Option<Evaluate> {
    models::kind(&model.card.id).filter(|kind| kind.recipe == model.card.recipe)?.evaluator()
}

fn on_reference_data(model: &Model, options: &TrainOptions) -> anyhow::Result<Vec<Figure>> {
    let id = model.card.id.clone();
    let evaluate = evaluator(model).with_context(|| {
        format!("measure `{id}` on a labelled file that it has not seen, given as --data")
    })?;
    evaluate(&TrainOptions { id, ..options.clone() }, model)
}
