//! Held-out figures for the verdict "easy", and the card that carries them.

use super::{
    credit,
    data::Row,
    recipe::{Recipe, Threshold},
    validation::curve,
};
use crate::{
    ml::card::{Card, OperatingPoint},
    scoring::molecule::domain,
    train::{
        Figure,
        metrics::{PrecisionRecall, calibration_error, f_beta},
    },
};

/// The precision that the paper's cut on MPScore gave.
const PAPER_PRECISION: f64 = 0.89;
/// The recall of the paper's forest at even odds.
const PAPER_RECALL: f64 = 0.32;
/// The paper's Fβ values precision five times as much as recall.
const BETA: f64 = 0.2;

/// Where labels came from.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Paper,
    Own(&'a str),
}

pub struct Report<'a> {
    source: Source<'a>,
    rows: &'a [Row<'a>],
    difficulties: &'a [f64],
    curve: PrecisionRecall,
}

impl<'a> Report<'a> {
    pub fn new(source: Source<'a>, rows: &'a [Row], difficulties: &'a [f64]) -> Self {
        Self { source, rows, difficulties, curve: curve(rows, difficulties) }
    }

    /// What calling every difficulty under `threshold` easy gives.
    fn under(&self, threshold: f64) -> OperatingPoint {
        OperatingPoint { threshold, ..self.curve.at_threshold((-threshold).next_up()) }
    }

    /// The model's default threshold, and why it is there.
    fn threshold(&self, recipe: &Recipe) -> (f64, &'static str) {
        if let Threshold::Fixed(threshold, reason) = recipe.threshold {
            return (threshold, reason);
        }
        // What is more likely hard than not is never called easy.
        let points = (1..=500).map(|step| self.under(f64::from(step) / 1000.0));
        let precise = points.clone().rfind(|point| point.precision >= PAPER_PRECISION);
        let best = points.max_by(|a, b| f_beta(*a, BETA).total_cmp(&f_beta(*b, BETA)));
        match precise {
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
    fn measures(&self, recipe: Option<&Recipe>) -> Vec<(&'static str, f64, Option<f64>)> {
        let precision = self.curve.at_recall(PAPER_RECALL).map_or(0.0, |point| point.precision);
        let recall = self.curve.at_precision(PAPER_PRECISION).map_or(0.0, |point| point.recall);
        let mut measures = vec![
            ("average precision", self.curve.average_precision(), None),
            ("precision at recall 0.32", precision, Some(0.84)),
            ("recall at precision 0.89", recall, Some(0.25)),
        ];
        if let Some(recipe) = recipe.filter(|recipe| recipe.gives_chances) {
            let scored =
                self.difficulties.iter().copied().zip(self.rows.iter().map(|row| row.hard));
            let right = scored.clone().filter(|&(difficulty, hard)| (difficulty >= 0.5) == hard);
            let (chosen, even) = (self.under(self.threshold(recipe).0), self.under(0.5));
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

    /// A model that is not trained here has no `recipe`.
    pub fn figures(&self, recipe: Option<&Recipe>, model: &str) -> Vec<Figure> {
        let comparable = matches!(self.source, Source::Paper)
            && recipe.is_some_and(|recipe| recipe.gives_chances);
        let figure = |(measure, value, paper): (&str, _, Option<_>)| Figure {
            model: model.into(),
            measure: measure.into(),
            value,
            paper: paper.filter(|_| comparable),
        };
        self.measures(recipe).into_iter().map(figure).collect()
    }

    pub fn card(&self, recipe: &Recipe, id: &str) -> Card {
        let easy = self.rows.iter().filter(|row| !row.hard).count();
        let (origin, domain, credit) = match self.source {
            Source::Paper => {
                ("the MPScore paper", domain::PRECURSORS, &[credit::MPSCORE, credit::LABELS][..])
            }
            Source::Own(origin) => {
                (origin, "Molecules like the labelled ones.", &[credit::MPSCORE][..])
            }
        };
        let labels = format!("{} labels from {origin}, {easy} of them easy", self.rows.len());
        let (threshold, reason) = self.threshold(recipe);
        Card {
            id: id.into(),
            recipe: recipe.name.into(),
            description: recipe.description.into(),
            threshold,
            training_data: format!("{labels}."),
            domain: domain.into(),
            credit: credit.iter().map(|&line| line.into()).collect(),
            evaluation: format!(
                "For the verdict easy, pooled over five folds that keep a structure's rows and \
                 stereoisomers together. Each fold was scored by the recipe fitted without it. {reason}"
            ),
            metrics: (self.measures(Some(recipe)).into_iter())
                .map(|(measure, value, _)| (metric_name(measure), value))
                .collect(),
            by_threshold: (1..20).map(|step| self.under(f64::from(step) / 20.0)).collect(),
        }
    }
}

/// The key of a measure in a card.
pub fn metric_name(measure: &str) -> String {
    measure.to_lowercase().replace(' ', "_")
}
