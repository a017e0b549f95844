//! Bulk jobs: score every composition or molecule, then draw up a shortlist if one was asked for.

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use strum::VariantArray;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::recipe::Recipe;
use synthscore_core::scoring::{
    composition::{self, CompositionScore},
    item::{Echo, List},
    molecule::{self, MoleculeScore},
    registry::{ModelRef, Registry},
    request::Fields,
    scorer::{ScoreOptions, Scorer},
};
use synthscore_tables::Subject;
use utoipa::ToSchema;

use super::kind::{JobKind, Listing, Options, Stored, Table, describe, unknown_stage};
use super::late_recipes;
use super::shortlist::{self, Keep, Standing};
use crate::{
    jobs::{
        JobError,
        context::Context,
        intake::InputShape,
        job::{Job, Status, Unit},
        lines::Lines,
        record::{Plan, Stage},
        results::{As, Columns, add_error, columns, echo_columns},
        spec::Spec,
        store::{Chunk, Completion, Part},
    },
    settings::Settings,
};

pub const COMPOSITIONS: JobKind = JobKind {
    name: "compositions",
    purpose: "Score many compositions",
    list: List::Formulas,
    max_rows: |settings| settings.max_job_rows,
    options: |fields| Bulk::read(Subject::Formula, fields),
    options_schema: describe::<BulkOptions>,
    summary_schema: describe::<BulkSummary>,
    row_schema: None,
};

pub const SMILES: JobKind = JobKind {
    name: "smiles",
    purpose: "Score many molecules",
    list: List::Smiles,
    options: |fields| Bulk::read(Subject::Smiles, fields),
    ..COMPOSITIONS
};

/// Scores one chunk.
const SCORE: Stage = Stage::named("score");
/// Draws up the shortlist.
const TRIM: Stage = Stage::named("trim");

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct BulkOptions {
    #[serde(flatten)]
    pub score: ScoreOptions,
    pub keep: Option<Keep>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct BulkSummary {
    pub scored: u64,
    pub errors: u64,
    /// Rows with the good verdict: synthesizable, or easy.
    pub passing: u64,
    /// Rows in the results.
    pub kept: u64,
}

impl std::ops::AddAssign for BulkSummary {
    fn add_assign(&mut self, more: Self) {
        self.scored += more.scored;
        self.errors += more.errors;
        self.passing += more.passing;
        self.kept += more.kept;
    }
}

pub struct Bulk {
    pub subject: Subject,
    pub score: ScoreOptions,
    pub keep: Keep,
}

impl Bulk {
    fn read(subject: Subject, fields: &mut Fields) -> Result<Box<dyn Options>, InputError> {
        // In two goes, because a flattened struct would swallow the fields that it does not know.
        #[derive(Deserialize)]
        struct Filters {
            keep: Option<Keep>,
        }
        let (score, Filters { keep }) = (fields.take()?, fields.take()?);
        Ok(Box::new(Self { subject, score, keep: keep.unwrap_or_default() }))
    }

    pub fn kind(&self) -> &'static JobKind {
        if self.subject == Subject::Formula { &COMPOSITIONS } else { &SMILES }
    }

    pub fn options(&self) -> BulkOptions {
        let keep = (self.keep != Keep::default()).then(|| self.keep.clone());
        BulkOptions { score: self.score.clone(), keep }
    }

    pub fn scorer<'a>(&self, registry: &'a Registry) -> Result<Scorer<'a>, InputError> {
        self.keep.filter(self.subject).map(drop)?;
        Scorer::new(registry, self.subject, &self.score)
    }

    /// The result rows for one chunk of input.
    pub fn score_chunk(
        &self,
        scorer: &Scorer,
        input: &Lines,
    ) -> Result<(Lines, BulkSummary), JobError> {
        let admits = self.keep.filter(self.subject)?;
        let (mut results, mut summary) = (Lines::default(), BulkSummary::default());
        scorer.score_rows(&input.parse()?, |row| {
            summary.scored += u64::from(row.score.is_some());
            summary.errors += u64::from(row.score.is_none());
            summary.passing += u64::from(row.score.is_some_and(|score| score.passes()));
            if admits(row.score) {
                summary.kept += 1;
                results.push_with(|json| row.write_json(json));
            }
        });
        Ok((results, summary))
    }

    /// Whether recipes wait for the shortlist, which few of the rows will be on.
    fn adds_recipes_late(&self) -> bool {
        self.keep.top_k.is_some_and(|k| k <= late_recipes::MOST) && self.score.asks_for_recipes()
    }

    fn score(&self, context: &Context) -> Result<Completion, JobError> {
        let (mut scorer, number) = (self.scorer(&context.registry)?, context.step.number);
        if self.adds_recipes_late() {
            scorer.leave_recipes_out();
        }
        let (results, mut summary) =
            self.score_chunk(&scorer, &context.read(Part::Input, number)?)?;
        let part = if self.keep.compares_rows() { Part::Draft } else { Part::Results };
        let completion = Completion::new(move |record| {
            summary += record.job.summary().unwrap_or_default();
            record.job.progress.done = summary.scored + summary.errors;
            record.job.set_summary(&summary);
        });
        Ok(completion.with([Chunk::new(part, number, &results)]))
    }

    fn trim(&self, context: &Context) -> Result<Completion, JobError> {
        let planner = self.adds_recipes_late().then(|| self.score.planner(&context.registry));
        let (last, kept) = shortlist::write(&self.keep, planner.transpose()?.flatten(), context)?;
        let completion = Completion::new(move |record| {
            let summary = BulkSummary { kept, ..record.job.summary().unwrap_or_default() };
            record.job.set_summary(&summary);
        });
        Ok(completion.with(last))
    }

    pub fn columns(&self, input: &InputShape) -> Columns {
        let mut table = echo_columns(input, |table| columns!(table, Echo: input));
        if self.keep.sort.is_some() {
            columns!(table, Standing: rank);
        }
        match self.subject {
            Subject::Formula => add_composition(&mut table, &self.score),
            Subject::Smiles => add_molecule(&mut table, &self.score),
        }
        add_error(&mut table);
        if self.subject == Subject::Smiles {
            columns!(table, MoleculeScore: name, cas, listed);
        }
        if self.keep.distinct == Some(true) {
            columns!(table, Standing: duplicates);
        }
        table
    }
}

/// The columns of a composition's answer.
pub fn add_composition(table: &mut Columns, options: &ScoreOptions) {
    use composition::Include::*;
    columns!(table, CompositionScore: formula as Text, composition as Text, synthesizability, synthesizable, known);
    let included = options.included().unwrap_or_default();
    for extra in composition::Include::VARIANTS.iter().filter(|extra| included.contains(*extra)) {
        match extra {
            ChargeBalance => columns!(table, CompositionScore: charge_balance as Text),
            Ehull => {
                columns!(table, CompositionScore: ehull, decomposition as Text, formation_energy, energy_source as Text)
            }
            Hosts => columns!(table, CompositionScore: hosts as Text),
            Analogues => columns!(table, CompositionScore: analogues as Text),
            Embedding => columns!(table, CompositionScore: embedding as Text),
            Recipe => add_recipe(table, true),
        }
    }
    columns!(table, CompositionScore: warnings);
}

/// The columns of a recipe that is a row's field `recipe`, or else the row itself.
pub fn add_recipe(table: &mut Columns, is_field: bool) {
    let skip = if is_field { 0 } else { "recipe.".len() };
    macro_rules! add {
        ($($read:expr, $name:literal, $($field:ident).+;)+) => {$(
            let _ = |recipe: &Recipe| { let _ = &recipe$(.$field)+; };
            let path = concat!("recipe" $(, ".", stringify!($field))+);
            table.add_named($read, &path[skip..], &concat!("recipe_", $name)[skip..]);
        )+};
    }
    add! {
        As::Number, "probability", probability;
        As::Text, "reaction", reaction;
        As::Text, "weigh_out", weigh_out;
        As::Text, "method", method;
        As::Integer, "celsius", temperature.celsius;
        As::Integer, "celsius_low", temperature.low;
        As::Integer, "celsius_high", temperature.high;
        As::Text, "atmosphere", atmosphere;
        As::Each("doi"), "dois", precedents;
    }
}

fn add_molecule(table: &mut Columns, options: &ScoreOptions) {
    columns!(table, MoleculeScore: smiles, difficulty, raw, easy, aldehydes, amines);
    let included = options.included().unwrap_or_default();
    if included.contains(&molecule::Include::Canonical) {
        columns!(table, MoleculeScore: canonical);
    }
    if included.contains(&molecule::Include::Explanation) {
        columns!(table, MoleculeScore: explanation as Text);
    }
    columns!(table, MoleculeScore: warnings);
}

impl Options for Bulk {
    fn to_json(&self) -> serde_json::Result<Box<RawValue>> {
        to_raw_value(&self.options())
    }

    fn pin(&mut self, registry: &Registry, _: &Settings) -> Result<Vec<ModelRef>, InputError> {
        let models = self.scorer(registry)?.models().to_vec();
        self.score.model = Some(models[0].id.clone());
        Ok(models)
    }

    fn forget_missing_models(&mut self, registry: &Registry) {
        let of_recipes = self.score.recipe.as_mut().map(|recipe| &mut recipe.model);
        for model in [&mut self.score.model].into_iter().chain(of_recipes) {
            model.take_if(|id| registry.get(id).is_none());
        }
    }

    fn plan(&self, input: &InputShape) -> Plan {
        let stages = vec![(SCORE, input.chunks), (TRIM, self.keep.compares_rows().into())];
        Plan { stages, unit: Unit::Rows }
    }

    fn scores_in(&self, stage: &Stage) -> bool {
        *stage == SCORE || self.adds_recipes_late()
    }

    fn run(&self, context: &Context) -> Result<Completion, JobError> {
        match &context.step.stage {
            stage if *stage == SCORE => self.score(context),
            stage if *stage == TRIM => self.trim(context),
            stage => Err(unknown_stage(stage)),
        }
    }

    fn table(&self, listing: Listing, job: &Job, spec: &Spec) -> Option<Table> {
        (listing == Listing::Results).then(|| Table {
            rows: Stored::Chunks(Part::Results),
            ready: job.status == Status::Succeeded,
            columns: self.columns(&spec.input),
        })
    }
}
