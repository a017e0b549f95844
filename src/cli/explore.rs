//! `explore` and `substitute`: candidates from a chemical system, or from one compound.

use std::collections::BTreeMap;

use reqwest::Method;
use serde::Serialize;
use serde_json::{Value, json};
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    composition::{
        CompositionScorer,
        explore::{ExploreRequest, Explorer, Sort, Stoichiometry, SubstituteRequest, Substitution},
    },
    registry::Registry,
};

use super::{
    Server,
    flags::{ScoreFlags, choice},
    input,
    output::{self, Output},
    recipe_flags::give_notice,
};
use crate::{
    client,
    jobs::{
        kinds::bulk::add_composition,
        results::{Columns, columns},
    },
    settings::Settings,
};

#[derive(clap::Args)]
pub struct ExploreArgs {
    /// Two to six elements, as in Li Fe O or Li-Fe-O
    #[arg(required = true, value_name = "ELEMENT")]
    elements: Vec<String>,
    /// Score every ratio with coefficients up to this, in place of a search for the plausible ones
    #[arg(long, value_name = "N")]
    max_coefficient: Option<u32>,
    /// By default plausibility in a search, and score where every ratio is scored
    #[arg(long, value_parser = choice::<Sort>())]
    sort: Option<Sort>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
pub struct SubstituteArgs {
    formula: String,
    /// An element and its substitutes, as in Fe=Mn,Co, or Fe alone for the likely ones; by default those of every element
    #[arg(long, value_name = "ELEMENT=OTHERS")]
    replace: Vec<String>,
    /// The share of the element that each step replaces, from 0.01 to 1; by default 1
    #[arg(long)]
    step: Option<f64>,
    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
struct Shared {
    /// How many of the best to list; by default 300
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    score: ScoreFlags,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    server: Server,
}

pub fn explore(args: ExploreArgs, settings: &Settings) -> anyhow::Result<()> {
    let ExploreArgs { elements, max_coefficient, sort, shared } = args;
    let elements = elements.iter().flat_map(|list| symbols(list)).collect();
    let request = ExploreRequest { elements, max_coefficient, sort, limit: shared.limit };
    let mut table = Columns::new(&[]);
    columns!(table, Stoichiometry: rank);
    shared.run(settings, ("/v1/explore", &request), table, |scorer| scorer.explore(&request))
}

pub fn substitute(args: SubstituteArgs, settings: &Settings) -> anyhow::Result<()> {
    let SubstituteArgs { formula, replace: rules, step, shared } = args;
    let mut replace = BTreeMap::<_, Vec<_>>::new();
    for rule in &rules {
        let (element, others) = rule.split_once(['=', ':']).unwrap_or((rule, ""));
        replace.entry(element.to_owned()).or_default().extend(symbols(others));
    }
    let request = SubstituteRequest { formula, replace: Some(replace), step, limit: shared.limit };
    let mut table = Columns::new(&[]);
    columns!(table, Substitution: rank, replaced as Text, by as Text, fraction);
    shared.run(settings, ("/v1/substitute", &request), table, |scorer| scorer.substitute(&request))
}

fn symbols(list: &str) -> impl Iterator<Item = String> {
    list.split([',', ' ', '-', '–']).filter(|symbol| !symbol.is_empty()).map(String::from)
}

impl Shared {
    /// Sends the request to the service if there is one, and else runs `search` here.
    fn run<Answer: Serialize>(
        self,
        settings: &Settings,
        (path, request): (&str, &impl Serialize),
        mut table: Columns,
        search: impl FnOnce(CompositionScorer) -> Result<Answer, InputError>,
    ) -> anyhow::Result<()> {
        self.output.format()?;
        let options = self.score.options(settings)?;
        let answer: Value = match self.server.client(settings)? {
            Some(server) => {
                let body = input::joined(request, &options)?;
                client::send(server.request(Method::POST, path).json(&body))?.json()?
            }
            None => {
                let registry = Registry::load(&settings.models_dir())?;
                let explorer = Explorer::new(&registry, &options)?;
                input::joined(search(explorer.scorer())?, json!({"model": explorer.model}))?
            }
        };
        let list = |field: &str| answer[field].as_array().into_iter().flatten();
        for detail in list("warnings").filter_map(|warning| warning["detail"].as_str()) {
            eprintln!("warning: {}", output::printable(detail));
        }
        add_composition(&mut table, &options);
        table.add_constant("model", answer["model"]["id"].as_str().unwrap_or_default());
        self.output.write_rows(table, list("results")).inspect(|()| give_notice(&options))
    }
}
