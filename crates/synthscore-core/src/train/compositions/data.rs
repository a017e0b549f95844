//! Reads the reference folder, or the user's own list.

use anyhow::{Context, ensure};
use rand::SeedableRng;
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use synthscore_chem::{
    composition::{Composition, Reduced},
    formula,
};

use super::{
    Random,
    benchmark::{BENCHMARK_SETS, Benchmark, Set},
    corpus::{Corpus, Seen},
    decoys::Decoys,
    own,
};
use crate::train::TrainOptions;

/// With fewer rows, the held-out tenth says nothing.
pub const FEWEST_ROWS: usize = 100;
/// Generated test decoys stay the same whatever the training seed.
const BENCHMARK_SEED: u64 = 2023;

const COMPOSITIONS: [&str; 5] = [
    "Materials Project (CC BY 4.0), through Antoniuk et al. (antoniuk1/SynthNN, MIT)",
    "Crystallography Open Database and Materials Project, through idocx/dara (MIT)",
    "OQMD (CC BY 4.0) and Kononova et al., Scientific Data, 2019, through Kim, Jung and Schrier \
     (jschrier/SynthGPT, MIT)",
    "OQMD (CC BY 4.0), through TRI-AMDD/materialnet (Apache-2.0)",
    "SuperCon through aimat-lab/3DSC, and NRC-Mila/OBELiX (CC BY 4.0); \
     CitrineInformatics/MPEA_dataset (Apache-2.0); Matbench through anthony-wang/CrabNet, \
     msg-byu/ML-for-CurieTemp-Predictions, and HYDPARK through mwitman1/MetalHydrideML (MIT)",
];
pub const TABLES: &str = "Element and oxidation-state tables: SMACT 4.0 and pymatgen (MIT)";

/// The data of a model of synthesizability.
pub struct Study {
    pub all: Corpus,
    /// Without any row of `test`, `benchmark` or `quiz`.
    pub train: Corpus,
    /// Every made compound that is held out.
    pub test: Vec<Reduced>,
    pub benchmark: Benchmark,
    pub quiz: Option<Set>,
    /// Compounds with the latest year that they can have been found in.
    pub dated: Vec<(Reduced, u16)>,
    pub credit: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Split {
    Train,
    Test,
}

#[derive(Deserialize)]
struct ListedRow {
    #[serde(deserialize_with = "reduced")]
    formula: Reduced,
    #[serde(default, deserialize_with = "csv::invalid_option")]
    year: Option<u16>,
    #[serde(default)]
    source: String,
    split: Split,
}

#[derive(Deserialize)]
struct MeasuredRow {
    #[serde(deserialize_with = "typed")]
    formula: Composition,
    split: Split,
}

impl MeasuredRow {
    /// Whole amounts that add up to about a hundred are the percentages of an alloy.
    fn is_compound(&self) -> bool {
        let atoms: f64 = self.formula.amounts().iter().map(|slot| slot.1).sum();
        self.formula.is_whole() && atoms < 90.0
    }
}

#[derive(Deserialize)]
struct BenchmarkRow {
    #[serde(deserialize_with = "reduced")]
    formula: Reduced,
    set: String,
}

#[derive(Deserialize)]
struct QuizRow {
    #[serde(deserialize_with = "reduced")]
    formula: Reduced,
    made: u8,
}

fn typed<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Composition, D::Error> {
    let parsed = formula::parse(<&str>::deserialize(deserializer)?);
    Ok(parsed.map_err(serde::de::Error::custom)?.composition)
}

fn reduced<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reduced, D::Error> {
    Ok(typed(deserializer)?.reduced())
}

fn read<T: DeserializeOwned>(options: &TrainOptions, name: &str) -> anyhow::Result<Vec<T>> {
    let path = options.data.join("compositions").join(name);
    let reader = csv::Reader::from_path(&path);
    let reader = reader.with_context(|| format!("cannot read {}", path.display()))?;
    let (mut rows, mut left_out) = (Vec::new(), Vec::new());
    for row in reader.into_deserialize() {
        match row {
            Ok(row) => rows.push(row),
            Err(error) => left_out.push(error.to_string()),
        }
    }
    own::tell(&path, &left_out, options);
    ensure!(!rows.is_empty(), "{} has no row that can be read", path.display());
    Ok(rows)
}

fn read_benchmark(options: &TrainOptions) -> anyhow::Result<Benchmark> {
    let rows: Vec<BenchmarkRow> = read(options, "benchmark.csv")?;
    let of_set = |name: &str| -> Vec<_> {
        rows.iter().filter(|row| row.set == name).map(|row| row.formula.clone()).collect()
    };
    let (made, mut benchmark) = (of_set("made"), Benchmark::default());
    for name in BENCHMARK_SETS {
        benchmark.add(name, &made, of_set(name));
    }
    Ok(benchmark)
}

/// Drops repeats and pure elements.
fn compounds(rows: impl IntoIterator<Item = Reduced>) -> Vec<Reduced> {
    let mut seen = Seen::default();
    rows.into_iter().filter(|row| row.counts().len() > 1 && seen.insert(row)).collect()
}

pub fn ensure_enough(rows: usize, what: &str) -> anyhow::Result<()> {
    ensure!(rows >= FEWEST_ROWS, "training needs at least {FEWEST_ROWS} {what}, not {rows}");
    Ok(())
}

fn announce(options: &TrainOptions) {
    // Each fit then adds its own steps.
    options.progress.set_length(0);
    options.progress.set_message("Reading the data");
}

impl Study {
    pub fn read(options: &TrainOptions) -> anyhow::Result<Self> {
        announce(options);
        if options.has_reference_compositions() {
            return Self::reference(options);
        }
        let [made, mut theoretical] = own::formulas(options)?.map(compounds);
        let mut listed = Seen::default();
        listed.extend(&made);
        theoretical.retain(|row| !listed.contains(row));
        ensure_enough(made.len(), "distinct compounds")?;
        let all = Corpus { made, theoretical, ..Corpus::default() };
        let (train, benchmark) = all.split(BENCHMARK_SEED);
        let test = all.made.iter().filter(|row| train.withheld.contains(row)).cloned().collect();
        Ok(Self { all, train, test, benchmark, quiz: None, dated: Vec::new(), credit: Vec::new() })
    }

    fn reference(options: &TrainOptions) -> anyhow::Result<Self> {
        let known: Vec<ListedRow> = read(options, "known.csv")?;
        let doped: Vec<ListedRow> = read(options, "doped.csv")?;
        let theoretical: Vec<ListedRow> = read(options, "theoretical.csv")?;
        let measured: Vec<MeasuredRow> = read(options, "measured.csv")?;
        let mut computed = Seen::default();
        computed.extend(theoretical.iter().map(|row| &row.formula));
        let corpus = |keep: &dyn Fn(Split) -> bool| {
            let listed = |rows: &[ListedRow]| {
                compounds(rows.iter().filter(|row| keep(row.split)).map(|row| row.formula.clone()))
            };
            let measured = |whole: bool| {
                let rows =
                    measured.iter().filter(|row| keep(row.split) && row.is_compound() == whole);
                compounds(rows.map(|row| row.formula.reduced()))
            };
            // The other source is mostly one family of intermetallics, so a quarter of it will do.
            let varied = theoretical.iter().enumerate().filter(|(at, row)| {
                let is_varied = row.source.split(';').any(|source| source == "mp");
                keep(row.split) && (is_varied || at % 4 == 0)
            });
            Corpus {
                made: listed(&known),
                doped: listed(&doped),
                measured: measured(false),
                measured_compounds: measured(true),
                theoretical: varied.map(|(_, row)| row.formula.clone()).collect(),
                withheld: Seen::default(),
            }
        };
        let (mut all, test) = (corpus(&|_| true), corpus(&|split| split == Split::Test));
        // The table of band gaps takes its metals from computations.
        all.measured_compounds.retain(|row| !computed.contains(row));
        let mut benchmark = read_benchmark(options)?;
        benchmark.add_beyond_reference(
            &test,
            &Decoys::new(&all),
            &mut Random::seed_from_u64(BENCHMARK_SEED),
        );
        let quiz: Vec<QuizRow> = read(options, "quiz.csv")?;
        let answers =
            |made| quiz.iter().filter(move |row| row.made == made).map(|row| row.formula.clone());
        let mut train = all.clone();
        let held = [&known, &doped, &theoretical].into_iter().flatten();
        let held = held.filter(|row| row.split == Split::Test).map(|row| &row.formula);
        let quizzed = quiz.iter().map(|row| &row.formula);
        train.withhold(held.chain(test.listed()).chain(benchmark.rows()).chain(quizzed));
        ensure_enough(train.made.len(), "distinct compounds")?;
        Ok(Self {
            all,
            train,
            test: test.made,
            benchmark,
            quiz: Some(Set {
                name: "quiz".into(),
                made: answers(1).collect(),
                others: answers(0).collect(),
            }),
            dated: known.iter().filter_map(|row| Some((row.formula.clone(), row.year?))).collect(),
            credit: COMPOSITIONS.map(String::from).into(),
        })
    }
}
