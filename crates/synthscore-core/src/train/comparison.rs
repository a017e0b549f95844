//! A model beside its baselines, on a user's own labelled file.

use std::path::Path;

use anyhow::{bail, ensure};
use plotters::prelude::*;
use rayon::prelude::*;
use synthscore_chem::{charge::is_strictly_balanced, diagnostic::InputError};
use synthscore_tables::{Subject, labelled};

use super::{
    Figure,
    metrics::{PrecisionRecall, calibration_error, f_beta},
};
use crate::{
    ml::card::{Card, OperatingPoint},
    scoring::{
        registry::{Model, Registry, Weights},
        scorer::{Score, ScoreOptions, Scorer},
    },
};

const COMPOSITION_BASELINES: [&str; 3] = ["synthnn-plus", "synthnn", "synthnn-published"];
const MOLECULE_BASELINES: [&str; 5] =
    ["mpscore-general", "mpscore-plus", "mpscore", "sascore", "scscore"];
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];

/// One way to tell good rows from bad.
struct Judge {
    name: String,
    /// For each row, the stated chance that it is good, and the verdict.
    calls: Vec<(f64, bool)>,
}

pub struct Comparison {
    /// Whether each row is made, or easy.
    labels: Vec<bool>,
    /// The model, then its baselines.
    judges: Vec<Judge>,
    /// What the reader should know before trusting the figures.
    pub notes: Vec<String>,
}

fn call(score: &Score) -> (f64, bool) {
    match score {
        Score::Composition(score) => (score.synthesizability, score.synthesizable),
        Score::Molecule(score) => (1.0 - score.difficulty, score.easy),
    }
}

impl Comparison {
    /// Of molecule models whose difficulties are known already, one for each of `easy`.
    pub fn of_difficulties(easy: Vec<bool>, models: [(&Card, &[f64]); 2]) -> Self {
        let judge = |(card, difficulties): (&Card, &[f64])| {
            let call = |&difficulty: &f64| (1.0 - difficulty, difficulty < card.threshold);
            Judge { name: card.id.clone(), calls: difficulties.iter().map(call).collect() }
        };
        Self { labels: easy, judges: models.map(judge).into(), notes: Vec::new() }
    }

    pub fn on_file(
        registry: &Registry,
        model: &Model,
        path: &Path,
        label_column: Option<&str>,
        threshold: Option<f64>,
    ) -> anyhow::Result<Self> {
        let read = |subject| labelled::read(path, subject, label_column);
        Self::on_rows(registry, model, read, threshold)
    }

    /// `read` gives the labelled formulas or molecules, whichever the model judges.
    pub fn on_rows(
        registry: &Registry,
        model: &Model,
        read: impl FnOnce(Subject) -> Result<labelled::Labelled, InputError>,
        threshold: Option<f64>,
    ) -> anyhow::Result<Self> {
        let (subject, baselines) = match model.weights {
            Weights::Composition(_) => (Subject::Formula, &COMPOSITION_BASELINES[..]),
            Weights::Molecule(_) => (Subject::Smiles, &MOLECULE_BASELINES[..]),
            Weights::Cage(_) => {
                bail!("train a surrogate on the file to see how well it is predicted")
            }
            Weights::Hull(_) => bail!("`ehull` gives energies, so labels cannot measure it"),
            Weights::Recipe(_) => bail!("labels cannot measure recipes"),
        };
        let file = read(subject)?;
        let score_all = |id: &str, threshold| {
            let scorer = Scorer::new(
                registry,
                subject,
                &ScoreOptions { model: Some(id.into()), threshold, ..Default::default() },
            )?;
            anyhow::Ok(
                file.examples
                    .par_iter()
                    .map(|example| scorer.score_one(&example.input))
                    .collect::<Vec<_>>(),
            )
        };
        let others =
            baselines.iter().filter(|&&id| id != model.card.id && registry.get(id).is_some());
        let mut scores = vec![(model.card.id.as_str(), score_all(&model.card.id, threshold)?)];
        for id in others {
            scores.push((id, score_all(id, None)?));
        }

        // Every judge is measured on the same rows.
        let mut left_out: Vec<_> = file.unreadable.iter().map(ToString::to_string).collect();
        let mut rows = Vec::new();
        for (row, example) in file.examples.iter().enumerate() {
            match scores.iter().find_map(|(_, scores)| scores[row].as_ref().err()) {
                Some(error) => left_out.push(format!("line {}: {error}", example.line)),
                None => rows.push(row),
            }
        }
        let labels: Vec<_> = rows.iter().map(|&row| file.examples[row].good).collect();
        ensure!(
            labels.contains(&true) && labels.contains(&false),
            "the file needs readable rows with each of the two labels"
        );
        let of = |judge: usize| {
            rows.iter().map(move |&row| (judge, row)).flat_map(|(judge, row)| &scores[judge].1[row])
        };
        let mut judges: Vec<_> = (0..scores.len())
            .map(|at| Judge { name: scores[at].0.into(), calls: of(at).map(call).collect() })
            .collect();

        let mut notes = Vec::from_iter(
            left_out
                .first()
                .map(|first| format!("{} rows were left out. The first: {first}", left_out.len())),
        );
        if subject == Subject::Formula {
            let balanced = of(0).map(|score| matches!(score, Score::Composition(score) if is_strictly_balanced(&score.formula)));
            judges.push(Judge {
                name: "charge balance".into(),
                calls: balanced.map(|yes| (f64::from(yes), yes)).collect(),
            });
            let known = of(0).filter(|score| score.is_known()).count();
            notes.extend((known > 0).then(|| {
                format!(
                    "{known} rows are in the built-in models' training data, which flatters them."
                )
            }));
        }
        Ok(Self { labels, judges, notes })
    }

    fn chances<'a>(&'a self, judge: &'a Judge) -> impl Iterator<Item = (f64, bool)> + 'a {
        judge.calls.iter().map(|call| call.0).zip(self.labels.iter().copied())
    }

    fn verdicts(&self, judge: &Judge) -> OperatingPoint {
        PrecisionRecall::new(
            judge.calls.iter().map(|call| f64::from(call.1)).zip(self.labels.iter().copied()),
        )
        .at_threshold(1.0)
    }

    fn good_share(&self) -> f64 {
        self.labels.iter().filter(|&&good| good).count() as f64 / self.labels.len() as f64
    }

    pub fn figures(&self, beta: f64) -> Vec<Figure> {
        let figure = |model: &str, measure: &str, value| Figure {
            model: model.into(),
            measure: measure.into(),
            value,
            paper: None,
        };
        let mut figures = Vec::new();
        for judge in &self.judges {
            let point = self.verdicts(judge);
            let measures = [
                ("precision", point.precision),
                ("recall", point.recall),
                ("F1", f_beta(point, 1.0)),
                (&format!("F{beta}"), f_beta(point, beta)),
                (
                    "average precision",
                    PrecisionRecall::new(self.chances(judge)).average_precision(),
                ),
                ("calibration error", calibration_error(self.chances(judge))),
            ];
            figures.extend(measures.map(|(measure, value)| figure(&judge.name, measure, value)));
        }
        figures.push(figure("random guess", "average precision", self.good_share()));
        figures
    }

    /// The precision-recall curves, each with a dot at its threshold.
    pub fn svg(&self) -> anyhow::Result<String> {
        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, (720, 540)).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .margin(20)
            .x_label_area_size(45)
            .y_label_area_size(55)
            .build_cartesian_2d(0.0..1.0, 0.0..1.02)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_desc("Recall")
            .y_desc("Precision")
            .label_style(("sans-serif", 16))
            .draw()?;
        let chance = [(0.0, self.good_share()), (1.0, self.good_share())].to_vec();
        let mut curves = vec![("random guess".to_owned(), RGBColor(128, 128, 128), chance)];
        for (judge, colour) in self.judges.iter().zip(COLOURS) {
            let (curve, point) = (PrecisionRecall::new(self.chances(judge)), self.verdicts(judge));
            let points = curve
                .0
                .iter()
                .step_by(curve.0.len().div_ceil(2000))
                .map(|point| (point.recall, point.precision));
            curves.push((
                format!("{} ({:.2})", judge.name, curve.average_precision()),
                colour,
                points.collect(),
            ));
            chart.draw_series([Circle::new(
                (point.recall, point.precision),
                5,
                colour.filled(),
            )])?;
        }
        for (name, colour, points) in curves {
            let stroke = colour.stroke_width(2);
            chart
                .draw_series(LineSeries::new(points, stroke))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], stroke));
        }
        chart
            .configure_series_labels()
            .label_font(("sans-serif", 16))
            .background_style(WHITE.mix(0.85))
            .position(SeriesLabelPosition::LowerLeft)
            .draw()?;
        page.present()?;
        drop(chart);
        drop(page);
        Ok(svg)
    }
}
