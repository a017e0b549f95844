//! A lab's own molecule model, measured beside the default on the lab's labels.

use std::{fs::File, path::PathBuf};

use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use synthscore_chem::{
    diagnostic::{InputCode, InputError},
    molecule::Molecule,
};
use synthscore_tables::{Subject, labelled};

use super::{
    Figure, TrainOptions,
    comparison::Comparison,
    molecules::{Label, Recipe, train_on},
};
use crate::{ml::artifact::Artifact, scoring::registry::Registry};

/// The paper's Fβ values precision five times as much as recall.
const BETA: f64 = 0.2;

/// The labels to learn from, by where they came from.
#[derive(Clone, Copy, Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct TrainingRows {
    stored: usize,
    uploaded: usize,
    easy: usize,
    /// Rows that could not be read. A note names the first.
    left_out: usize,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct HeldOut {
    rows: TrainingRows,
    /// For the verdict easy: the new model's over five folds, and the default's on the same rows.
    figures: Vec<Figure>,
    /// Both precision-recall curves, as SVG.
    curves: String,
    /// What to know before trusting the figures.
    notes: Vec<String>,
}

pub struct LabLabels {
    labels: Vec<Label>,
    rows: TrainingRows,
    first_fault: Option<String>,
    limit: usize,
}

impl LabLabels {
    pub fn new(limit: usize) -> Self {
        Self { labels: Vec::new(), rows: TrainingRows::default(), first_fault: None, limit }
    }

    pub fn add_stored(&mut self, smiles: &str, easy: bool) -> Result<(), InputError> {
        self.rows.stored +=
            self.add(smiles, easy, format_args!("the stored label of {smiles:.80}"))?;
        Ok(())
    }

    pub fn add_file(
        &mut self,
        name: &str,
        file: File,
        label_column: Option<&str>,
        max_bytes: u64,
    ) -> Result<(), InputError> {
        let limits = labelled::Limits { bytes: max_bytes, rows: self.limit };
        let file = labelled::read_file(file, Subject::Smiles, label_column, limits);
        let file =
            file.map_err(|error| InputError { detail: format!("{name}: {error}"), ..error })?;
        file.unreadable.iter().for_each(|error| self.leave_out(format!("{name}, {error}")));
        for example in file.examples {
            self.rows.uploaded += self.add(
                &example.input,
                example.good,
                format_args!("{name}, line {}", example.line),
            )?;
        }
        Ok(())
    }

    /// Gives how many labels that added: 1 or 0.
    fn add(
        &mut self,
        smiles: &str,
        easy: bool,
        place: std::fmt::Arguments,
    ) -> Result<usize, InputError> {
        if self.labels.len() + self.rows.left_out >= self.limit {
            let detail = format!(
                "The service trains on up to {} labels. `synthscore train` takes more.",
                self.limit
            );
            return Err(InputError::new(InputCode::TooManyRows, detail));
        }
        let before = self.labels.len();
        match Molecule::parse(smiles) {
            Ok(molecule) => self.labels.push(Label { molecule, easy }),
            Err(error) => self.leave_out(format!("{place}: {error}")),
        }
        Ok(self.labels.len() - before)
    }

    fn leave_out(&mut self, fault: String) {
        self.rows.left_out += 1;
        self.first_fault.get_or_insert(fault);
    }

    /// Gives the model's file, and its figures.
    pub fn train(
        self,
        recipe: &Recipe,
        id: &str,
        seed: u64,
        registry: &Registry,
    ) -> anyhow::Result<(Vec<u8>, HeldOut)> {
        let Self { labels, rows, first_fault, .. } = self;
        let left_out = first_fault
            .map(|first| format!("Rows left out: {}. The first is {first}", rows.left_out));
        let options = TrainOptions {
            data: PathBuf::new(),
            id: id.into(),
            seed,
            search: None,
            label_column: None,
            max_coefficient: None,
            progress: ProgressBar::hidden(),
        };
        let origin = format!("this lab ({} stored, {} uploaded)", rows.stored, rows.uploaded);
        // With labels in hand, training fails only for want of them.
        let trained = train_on(recipe, &labels, &origin, &options).map_err(|cause| {
            let causes: Vec<_> = [format!("The model cannot be trained: {cause}.")]
                .into_iter()
                .chain(left_out.clone())
                .collect();
            InputError::option(causes.join(" "))
        })?;

        let (default, weights) = registry.molecule(None)?;
        let baseline: Vec<_> =
            labels.par_iter().map(|label| weights.difficulty(&label.molecule)).collect();
        let card = Artifact::open(&trained.file)?.card;
        let easy: Vec<_> = labels.iter().map(|label| label.easy).collect();
        let rows = TrainingRows { easy: easy.iter().filter(|&&easy| easy).count(), ..rows };
        let comparison = Comparison::of_difficulties(
            easy,
            [(&card, &trained.held_out), (&default.card, &baseline)],
        );
        let caveats = [
            format!(
                "{id} scored each row with a model trained without that structure, in five folds. If its card \
                 says that its threshold was chosen on those scores, that flatters its precision, recall and F a little."
            ),
            format!(
                "{} was trained on public data, the MPScore paper's labels among them. On any of these molecules \
                 that it saw, its figures are not held out, nor are those of a model that starts from it.",
                default.card.id
            ),
        ];
        let notes = left_out.into_iter().chain(trained.chosen).chain(caveats).collect();
        Ok((
            trained.file,
            HeldOut { rows, figures: comparison.figures(BETA), curves: comparison.svg()?, notes },
        ))
    }
}
