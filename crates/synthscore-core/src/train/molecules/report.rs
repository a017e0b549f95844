//! Held-out figures for the verdict "easy", and the card that carries them.

use super::{data::Row, validation::curve};
use crate::{
    ml::card::{Card, OperatingPoint},
    scoring::molecule::Recipe,
    train::{
        Figure,
        metrics::{PrecisionRecall, calibration_error, f_beta},
    },
};

/// The paper's cut on MPScore, and the precision that it gave there.
const PAPER_THRESHOLD: f64 = 0.21;
const PAPER_PRECISION: f64 = 0.89;
/// The recall of the paper's forest at even odds.
const PAPER_RECALL: f64 = 0.32;
/// The paper's Fβ values precision five times as much as recall.
const BETA: f64 = 0.2;

const MPSCORE_CREDIT: &str = "MPScore: Bennett et al., J. Chem. Inf. Model. 2021 \
    (github.com/stevenkbennett/synthetic_accessibility_project, MIT)";
const LABELS_CREDIT: &str =
    "The labels are from that paper, and were given by three of its authors.";
const SASCORE_CREDIT: &str = "SAScore: Ertl and Schuffenhauer, J. Cheminform. 2009. Its fragment \
    table is from RDKit's Contrib (Novartis Institutes for BioMedical Research, BSD 3-Clause).";

/// Where labels came from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Paper,
    Own(&'a str),
}

pub struct Report<'a> {
    recipe: Recipe,
    source: Source<'a>,
    rows: &'a [Row<'a>],
    difficulties: &'a [f64],
    curve: PrecisionRecall,
}

impl<'a> Report<'a> {
    pub fn new(
        recipe: Recipe,
        source: Source<'a>,
        rows: &'a [Row],
        difficulties: &'a [f64],
    ) -> Self {
        Self { recipe, source, rows, difficulties, curve: curve(rows, difficulties) }
    }

    /// What calling every difficulty under `threshold` easy gives.
    fn under(&self, threshold: f64) -> OperatingPoint {
        OperatingPoint { threshold, ..self.curve.at_threshold((-threshold).next_up()) }
    }

    /// The model's default threshold, and why it is there.
    fn threshold(&self) -> (f64, &'static str) {
        if self.recipe == Recipe::Mpscore {
            return (PAPER_THRESHOLD, "The threshold is the paper's.");
        }
        // What is more likely hard than not is never called easy.
        let points = (1..=500).map(|step| self.under(f64::from(step) / 1000.0));
        let precise = points.clone().rfind(|point| point.precision >= PAPER_PRECISION);
        let best = points.max_by(|a, b| f_beta(*a, BETA).total_cmp(&f_beta(*b, BETA)));
        match precise.filter(|_| self.recipe == Recipe::MpscorePlus) {
            Some(point) => {
                (point.threshold, "The threshold is the highest with precision 0.89 there.")
            }
            None => (
                best.map_or(0.5, |point| point.threshold),
                "The threshold is where Fβ (β = 0.2) is highest there.",
            ),
        }
    }

    /// Each measure, its value, and the paper's figure for its own forest.
    fn measures(&self) -> Vec<(&'static str, f64, Option<f64>)> {
        let precision = self.curve.at_recall(PAPER_RECALL).map_or(0.0, |point| point.precision);
        let recall = self.curve.at_precision(PAPER_PRECISION).map_or(0.0, |point| point.recall);
        let mut measures = vec![
            ("average precision", self.curve.average_precision(), None),
            ("precision at recall 0.32", precision, Some(0.84)),
            ("recall at precision 0.89", recall, Some(0.25)),
        ];
        // The other scores are not chances.
        if matches!(self.recipe, Recipe::Mpscore | Recipe::MpscorePlus) {
            let scored =
                self.difficulties.iter().copied().zip(self.rows.iter().map(|row| row.hard));
            let right = scored.clone().filter(|&(difficulty, hard)| (difficulty >= 0.5) == hard);
            let (chosen, even) = (self.under(self.threshold().0), self.under(0.5));
            measures.extend([
                ("precision at the threshold", chosen.precision, Some(PAPER_PRECISION)),
                ("recall at the threshold", chosen.recall, Some(0.25)),
                ("accuracy at 0.5", right.count() as f64 / self.rows.len() as f64, Some(0.88)),
                ("F1 at 0.5", f_beta(even, 1.0), Some(0.46)),
                ("F0.2 at 0.5", f_beta(even, BETA), Some(0.79)),
                ("calibration error", calibration_error(scored), None),
            ]);
        }
        measures
    }

    pub fn figures(&self, model: &str) -> Vec<Figure> {
        let comparable = matches!(
            (self.source, self.recipe),
            (Source::Paper, Recipe::Mpscore | Recipe::MpscorePlus)
        );
        let figure = |(measure, value, paper): (&str, _, Option<_>)| Figure {
            model: model.into(),
            measure: measure.into(),
            value,
            paper: paper.filter(|_| comparable),
        };
        self.measures().into_iter().map(figure).collect()
    }

    /// `searched` gives the settings that a search chose.
    pub fn card(&self, id: &str, searched: Option<&str>) -> Card {
        let easy = self.rows.iter().filter(|row| !row.hard).count();
        let (origin, domain, credit) = match self.source {
            Source::Paper => (
                "the MPScore paper",
                "Neutral organic molecules like precursors for materials: a core with a few \
                 amine, aldehyde, acid, alcohol or halide groups.",
                &[MPSCORE_CREDIT, LABELS_CREDIT][..],
            ),
            Source::Own(origin) => {
                (origin, "Molecules like the labelled ones.", &[MPSCORE_CREDIT][..])
            }
        };
        let labels = format!("{} labels from {origin}, {easy} of them easy", self.rows.len());
        let (threshold, reason) = self.threshold();
        let mut card = Card {
            id: id.into(),
            recipe: self.recipe.to_string(),
            description: description(self.recipe).into(),
            threshold,
            training_data: format!("{labels}."),
            domain: domain.into(),
            credit: credit.iter().map(|&line| line.into()).collect(),
            evaluation: format!(
                "For the verdict easy, pooled over five folds that keep a structure's rows and \
                 stereoisomers together. Each fold was scored by the recipe fitted without it. {reason}"
            ),
            metrics: (self.measures().into_iter())
                .map(|(measure, value, _)| (measure.to_lowercase().replace(' ', "_"), value))
                .collect(),
            by_threshold: (1..20).map(|step| self.under(f64::from(step) / 20.0)).collect(),
        };
        if let Some(settings) = searched {
            card.description += &format!(" A search chose its settings: {settings}.");
        }
        if self.recipe == Recipe::Sascore {
            card.training_data = "How often fragments occur in PubChem.".into();
            card.domain = "Drug-like organic molecules.".into();
            card.credit.insert(0, SASCORE_CREDIT.into());
            card.evaluation = format!("For the verdict easy, on {labels}. {reason}");
        }
        card
    }
}

fn description(recipe: Recipe) -> &'static str {
    match recipe {
        Recipe::Mpscore => {
            "The chance that a chemist cannot make 1 g in under 5 steps, by the MPScore paper's \
             recipe: a random forest over Morgan counts, with Platt scaling."
        }
        Recipe::MpscorePlus => {
            "The chance that a chemist cannot make 1 g in under 5 steps, from boosted trees and a \
             logistic regression over Morgan fragments, symmetry and rings."
        }
        _ => {
            "SAScore: how unusual the fragments are, plus penalties for complexity; `raw` runs from 1 to 10."
        }
    }
}
