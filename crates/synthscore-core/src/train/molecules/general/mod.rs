//! Training `mpscore-general` on the reference data, and measuring it.

mod corpus;
mod fit;

use anyhow::ensure;
use rustc_hash::FxHashSet;
use synthscore_chem::molecule::Molecule;

pub use self::corpus::Corpus;
use self::{
    corpus::Entry,
    fit::{fit, listed},
};
use super::{
    adjustment::{self, RECIPE},
    credit,
    data::{self, FOLDS, Label, Row},
    report::{Report, Source, metric_name},
};
use crate::{
    ml::artifact,
    scoring::molecule::{FragmentModel, MoleculeModel, general::General},
    train::{Figure, TrainOptions, metrics::auroc},
};

const DESCRIPTION: &str = "How hard an organic molecule is to make. For cores with a few like \
    groups, such as cage precursors, it is the chance that a chemist cannot make 1 g in under 5 \
    steps. For others, it follows the chance that a route search fails. Simple substances on \
    chemical inventories are easy.";
const EVALUATION: &str = "Over five folds, each scored by the recipe fitted without its \
    structures. Measures that name no other set are for the verdict easy on the chemists' labels. \
    The figures on substances are with those left out of the index of listed ones too. TS1 and \
    TS3 were scored by this model, which was fitted without their structures, before those were \
    added to the index. The threshold is even odds.";
/// The AUROC of GASA (Yu et al. 2022).
const GASA: [(&str, f64); 2] = [("TS1", 1.0), ("TS3", 0.849)];

/// A model fitted without some structures, to be measured on them.
pub struct Withheld(General);

impl Withheld {
    pub fn fit(corpus: &Corpus, left_out: &[Molecule], seed: u64) -> anyhow::Result<Self> {
        Ok(Self(fit(corpus, &left_out.iter().map(Molecule::tautomer_hash).collect(), seed)?))
    }

    pub fn model(&self) -> MoleculeModel {
        MoleculeModel::new(self.0.clone())
    }

    /// What a lab with these labels would get, if this were the default.
    pub fn adjusted(&self, labels: &[Label], seed: u64) -> anyhow::Result<MoleculeModel> {
        let (mut model, folds) = (self.0.clone(), data::folds(labels, RECIPE.least_of_each, seed)?);
        adjustment::adjust(&mut model, &data::rows(labels, &folds));
        Ok(MoleculeModel::new(model))
    }
}

/// The difficulty of each entry, from a model that never saw its structure.
struct HeldOut {
    labels: Vec<f64>,
    routes: [Vec<f64>; 2],
    substances: Vec<f64>,
}

impl HeldOut {
    fn new(corpus: &Corpus, options: &TrainOptions) -> anyhow::Result<Self> {
        options.progress.set_message("Measuring over five folds");
        let blank = |entries: &Vec<Entry>| vec![0.0; entries.len()];
        let mut held_out = Self {
            labels: blank(&corpus.labels),
            routes: corpus.routes.each_ref().map(blank),
            substances: blank(&corpus.substances),
        };
        for fold in 0..FOLDS {
            let tested = corpus.entries().filter(|entry| entry.fold == fold);
            let mut model = fit(corpus, &tested.map(|entry| entry.hash).collect(), options.seed)?;
            let score = |model: &General, entries: &[Entry], difficulties: &mut [f64]| {
                let tested = entries.iter().zip(difficulties).filter(|it| it.0.fold == fold);
                tested.for_each(|(entry, it)| *it = model.difficulty(&entry.molecule));
            };
            score(&model, &corpus.substances, &mut held_out.substances);
            // Being listed is not the answer that these are tested for, and users' molecules get
            // the whole index.
            model.listed = listed(corpus.substances.iter());
            score(&model, &corpus.labels, &mut held_out.labels);
            for (entries, difficulties) in corpus.routes.iter().zip(&mut held_out.routes) {
                score(&model, entries, difficulties);
            }
            options.progress.inc(1);
        }
        Ok(held_out)
    }

    /// The figures on all but the chemists' labels, each with GASA's if it has one.
    fn measures(&self, corpus: &Corpus, model: &General) -> Vec<(String, f64, Option<f64>)> {
        let mut measures = Vec::new();
        for (at, name) in ["ChEMBL", "GDB"].into_iter().enumerate() {
            let hard = corpus.routes[at].iter().map(|entry| entry.hard);
            let area = auroc(self.routes[at].iter().copied().zip(hard));
            measures.push((format!("AUROC on {name} routes"), area, None));
        }
        for (hard, name) in [(false, "simple listed"), (true, "intricate")] {
            let scored = corpus.substances.iter().zip(&self.substances);
            let scored = scored.filter(|(entry, _)| entry.hard == hard);
            let easy = scored.clone().filter(|(_, difficulty)| **difficulty < 0.5).count();
            let share = easy as f64 / scored.count().max(1) as f64;
            measures.push((format!("{name} substances called easy"), share, None));
        }
        for (name, rows) in &corpus.test_sets {
            let area = auroc(rows.iter().map(|(it, hard)| (model.difficulty(it), *hard)));
            let gasa = GASA.iter().find(|(set, _)| set == name).map(|&(_, area)| area);
            measures.push((format!("AUROC on {name}"), area, gasa));
        }
        measures
    }
}

/// The model file, and its figures.
fn train_and_measure(options: &TrainOptions) -> anyhow::Result<(Vec<u8>, Vec<Figure>)> {
    ensure!(options.search.is_none(), "mpscore-general has no search over its settings");
    options.progress.set_message("Reading the data");
    options.progress.inc_length(u64::from(FOLDS) + 1);
    let corpus = Corpus::read(&options.data)?;
    let held_out = HeldOut::new(&corpus, options)?;
    options.progress.set_message("Fitting on everything");
    let mut model = fit(&corpus, &FxHashSet::default(), options.seed)?;

    let rows: Vec<_> = (corpus.labels.iter())
        .map(|entry| Row { molecule: &entry.molecule, hard: entry.hard, fold: entry.fold })
        .collect();
    let report = Report::new(Source::Paper, &rows, &held_out.labels);
    let (mut card, mut figures) =
        (report.card(&RECIPE, &options.id), report.figures(Some(&RECIPE), &options.id));
    for (measure, value, paper) in held_out.measures(&corpus, &model) {
        card.metrics.insert(metric_name(&measure), value);
        figures.push(Figure { model: options.id.clone(), measure, value, paper });
    }
    // The test sets are measured, so the few listed substances in them can be known as listed.
    model.listed = listed(corpus.substances.iter());
    let (searches, simple) = (corpus.routes.iter().flatten().count(), model.listed.len());
    let intricate = corpus.substances.iter().filter(|entry| entry.hard).count();
    card.training_data += &format!(
        " Route searches by AiZynthFinder for {searches} molecules of ChEMBL and GDB. {simple} \
         simple substances on chemical inventories, as easy, and {intricate} substances with \
         intricate skeletons, as hard."
    );
    card.description = DESCRIPTION.into();
    card.evaluation = EVALUATION.into();
    card.domain = "Organic molecules of up to 100 atoms, not counting hydrogen.".into();
    let credits = [credit::ROUTES, credit::COMMERCE, credit::SASCORE, credit::BR_SASCORE];
    card.credit.extend(credits.map(String::from));
    Ok((artifact::encode(&card, &model)?, figures))
}

/// The model file, from the folder of reference data at `options.data`.
pub fn train(options: &TrainOptions) -> anyhow::Result<Vec<u8>> {
    Ok(train_and_measure(options)?.0)
}

pub fn evaluate(options: &TrainOptions) -> anyhow::Result<Vec<Figure>> {
    Ok(train_and_measure(options)?.1)
}
