//! Reads the reference folder, or the user's own list.

use anyhow::{Context, ensure};
use rand::SeedableRng;
use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use synthscore_chem::{composition::Reduced, formula};

use super::{
    Random,
    corpus::{Corpus, Seen},
    decoys::Decoys,
    exam::{Exam, PAPER_SET, Set},
    own,
};
use crate::train::{TrainOptions, hull};

/// With fewer rows, the held-out tenth says nothing.
pub const FEWEST_ROWS: usize = 100;
/// Generated test decoys stay the same whatever the training seed.
const EXAM_SEED: u64 = 2023;

const MATERIALS_PROJECT: &str =
    "Materials Project (CC BY 4.0), through Antoniuk et al. (antoniuk1/SynthNN, MIT)";
const COMPOSITIONS: [&str; 4] = [
    MATERIALS_PROJECT,
    "Crystallography Open Database and Materials Project, through idocx/dara (MIT)",
    "OQMD (CC BY 4.0) and Kononova et al., Scientific Data, 2019, through Kim, Jung and Schrier \
     (jschrier/SynthGPT, MIT)",
    "OQMD (CC BY 4.0), through TRI-AMDD/materialnet (Apache-2.0)",
];
pub const TABLES: &str = "Element and oxidation-state tables: SMACT 4.0 and pymatgen (MIT)";

/// The data of a model of synthesizability.
pub struct Study {
    pub all: Corpus,
    /// Without any row of `test`, `exam` or `quiz`.
    pub train: Corpus,
    /// Every made compound that is held out.
    pub test: Vec<Reduced>,
    pub exam: Exam,
    pub quiz: Option<Set>,
    /// Compounds with the latest year that they can have been found in.
    pub dated: Vec<(Reduced, u16)>,
    pub credit: Vec<String>,
}

#[derive(Clone)]
pub struct Energy {
    pub composition: Reduced,
    pub ehull: f64,
}

/// The data of the hull regressor.
pub struct Stability {
    pub all: Vec<Energy>,
    /// Without any row of `test` or `benchmark`.
    pub train: Vec<Energy>,
    pub test: Vec<Energy>,
    pub benchmark: Option<Set>,
    /// The mean error of the paper's regressor on `test`.
    pub roost_error: Option<f64>,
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

#[derive(Deserialize)]
struct StabilityRow {
    #[serde(deserialize_with = "reduced")]
    formula: Reduced,
    ehull: f64,
    roost: f64,
    split: Split,
}

fn reduced<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Reduced, D::Error> {
    let parsed = formula::parse(<&str>::deserialize(deserializer)?);
    Ok(parsed.map_err(serde::de::Error::custom)?.composition.reduced())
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

fn read_benchmark(options: &TrainOptions) -> anyhow::Result<Exam> {
    let rows: Vec<BenchmarkRow> = read(options, "benchmark.csv")?;
    let of_set = |name: &str| -> Vec<_> {
        rows.iter().filter(|row| row.set == name).map(|row| row.formula.clone()).collect()
    };
    let (made, mut exam) = (of_set("made"), Exam::default());
    for name in [PAPER_SET, "random10", "pattern", "swap", "theoretical"] {
        exam.add(name, &made, of_set(name));
    }
    Ok(exam)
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
        if options.data.is_dir() {
            return Self::reference(options);
        }
        let [made, mut theoretical] = own::formulas(options)?.map(compounds);
        let mut listed = Seen::default();
        listed.extend(&made);
        theoretical.retain(|row| !listed.contains(row));
        ensure_enough(made.len(), "distinct compounds")?;
        let all = Corpus { made, theoretical, ..Corpus::default() };
        let (train, exam) = all.split(EXAM_SEED);
        let test = all.made.iter().filter(|row| train.withheld.contains(row)).cloned().collect();
        Ok(Self { all, train, test, exam, quiz: None, dated: Vec::new(), credit: Vec::new() })
    }

    fn reference(options: &TrainOptions) -> anyhow::Result<Self> {
        let known: Vec<ListedRow> = read(options, "known.csv")?;
        let doped: Vec<ListedRow> = read(options, "doped.csv")?;
        let theoretical: Vec<ListedRow> = read(options, "theoretical.csv")?;
        let corpus = |keep: &dyn Fn(&&ListedRow) -> bool| {
            let listed = |rows: &[ListedRow]| {
                compounds(rows.iter().filter(keep).map(|row| row.formula.clone()))
            };
            // The other source is mostly one family of intermetallics, so a quarter of it will do.
            let varied = theoretical.iter().enumerate().filter(|(at, row)| {
                keep(row) && (row.source.split(';').any(|source| source == "mp") || at % 4 == 0)
            });
            Corpus {
                made: listed(&known),
                doped: listed(&doped),
                theoretical: varied.map(|(_, row)| row.formula.clone()).collect(),
                withheld: Seen::default(),
            }
        };
        let (all, test) = (corpus(&|_| true), corpus(&|row| row.split == Split::Test));
        let mut exam = read_benchmark(options)?;
        exam.add_beyond_benchmark(&test, &Decoys::new(&all), &mut Random::seed_from_u64(EXAM_SEED));
        let quiz: Vec<QuizRow> = read(options, "quiz.csv")?;
        let answers =
            |made| quiz.iter().filter(move |row| row.made == made).map(|row| row.formula.clone());
        let mut train = all.clone();
        let held = [&known, &doped, &theoretical].into_iter().flatten();
        let held = held.filter(|row| row.split == Split::Test).map(|row| &row.formula);
        train.withhold(held.chain(exam.rows()).chain(quiz.iter().map(|row| &row.formula)));
        ensure_enough(train.made.len(), "distinct compounds")?;
        Ok(Self {
            all,
            train,
            test: test.made,
            exam,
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

impl Stability {
    pub fn read(options: &TrainOptions) -> anyhow::Result<Self> {
        announce(options);
        if options.data.is_dir() {
            return Self::reference(options);
        }
        // Of several forms of one composition, the most stable counts.
        let mut all = own::energies(options)?;
        all.sort_by(|a, b| a.composition.cmp(&b.composition).then(a.ehull.total_cmp(&b.ehull)));
        all.dedup_by(|a, b| a.composition == b.composition);
        ensure_enough(all.len(), "distinct compositions")?;
        let (train, test) = hull::split(&all, EXAM_SEED);
        Ok(Self {
            all,
            train,
            test,
            benchmark: None,
            roost_error: None,
            credit: vec![TABLES.into()],
        })
    }

    fn reference(options: &TrainOptions) -> anyhow::Result<Self> {
        let rows: Vec<StabilityRow> = read(options, "stability.csv")?;
        let benchmark = read_benchmark(options)?.0.into_iter().find(|set| set.name == PAPER_SET);
        let tested: Vec<_> = rows.iter().filter(|row| row.split == Split::Test).collect();
        let mut withheld = Seen::default();
        withheld.extend(tested.iter().map(|row| &row.formula));
        withheld.extend(benchmark.iter().flat_map(|set| set.made.iter().chain(&set.others)));
        let energy =
            |row: &StabilityRow| Energy { composition: row.formula.clone(), ehull: row.ehull };
        let train: Vec<_> =
            rows.iter().filter(|row| !withheld.contains(&row.formula)).map(energy).collect();
        ensure_enough(train.len().min(tested.len()), "rows in each split")?;
        let misses = tested.iter().map(|row| (row.roost - row.ehull).abs());
        Ok(Self {
            all: rows.iter().map(energy).collect(),
            train,
            test: tested.iter().copied().map(energy).collect(),
            benchmark,
            roost_error: Some(misses.sum::<f64>() / tested.len() as f64),
            credit: vec![MATERIALS_PROJECT.into(), TABLES.into()],
        })
    }
}
