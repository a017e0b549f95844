//! Reads the mined recipes and the benchmark from the reference folder.

use anyhow::Context;
use serde::{Deserialize, de::DeserializeOwned};

use crate::{
    recipe::{Atmosphere, Method},
    train::TrainOptions,
};

/// A synthesis as its source gives it, errors and all.
#[derive(Clone, Debug, Default)]
pub struct Published {
    pub target: String,
    pub precursors: Vec<String>,
    pub celsius: Option<f64>,
    pub hours: Option<f64>,
    pub atmosphere: Option<Atmosphere>,
    pub doi: Option<String>,
    pub method: Method,
    /// The test that it is set aside for; 0 for none.
    pub fold: u8,
}

fn table<T: DeserializeOwned>(options: &TrainOptions, name: &str) -> anyhow::Result<Vec<T>> {
    let path = options.data.join("recipes").join(name);
    let rows = csv::Reader::from_path(&path).and_then(|reader| reader.into_deserialize().collect());
    rows.with_context(|| format!("cannot read {}", path.display()))
}

/// Of the gases that a synthesis used, the one that is hardest to do without.
pub fn atmosphere(text: &str) -> Option<Atmosphere> {
    const NAMES: [(&[&str], Atmosphere); 5] = [
        (&["nh3", "ammonia"], Atmosphere::NH3),
        (&["h2", "hydrogen", "co", "forming", "reducing"], Atmosphere::Reducing),
        (&["ar", "argon", "n2", "nitrogen", "inert", "vacuum", "sealed"], Atmosphere::Inert),
        (&["o2", "oxygen"], Atmosphere::O2),
        (&["air"], Atmosphere::Air),
    ];
    let text = text.to_lowercase().replace('₂', "2").replace('₃', "3");
    let is_named = |names: &[&str]| {
        text.split(|c: char| !c.is_alphanumeric()).any(|word| names.contains(&word))
    };
    NAMES.iter().find(|own| is_named(own.0)).map(|own| own.1)
}

fn listed(precursors: &str) -> Vec<String> {
    precursors.split(';').map(String::from).collect()
}

pub fn recipes(options: &TrainOptions) -> anyhow::Result<Vec<Published>> {
    #[derive(Deserialize)]
    struct Line {
        target: String,
        precursors: String,
        method: String,
        temperature: Option<f64>,
        hours: Option<f64>,
        atmosphere: String,
        doi: String,
        split: String,
    }
    let row = |line: Line| Published {
        target: line.target,
        precursors: listed(&line.precursors),
        celsius: line.temperature,
        hours: line.hours,
        atmosphere: atmosphere(&line.atmosphere),
        doi: Some(line.doi),
        method: if line.method == "sol-gel" { Method::Solution } else { Method::SolidState },
        fold: (line.split == "test").into(),
    };
    Ok(table(options, "recipes.csv")?.into_iter().map(row).collect())
}

pub fn benchmark(options: &TrainOptions) -> anyhow::Result<Vec<Published>> {
    #[derive(Deserialize)]
    struct Line {
        target: String,
        precursors: String,
        fold: Option<u8>,
    }
    let row = |line: Line| Published {
        target: line.target,
        precursors: listed(&line.precursors),
        fold: line.fold.unwrap_or(0),
        ..Published::default()
    };
    Ok(table(options, "benchmark.csv")?.into_iter().map(row).collect())
}
