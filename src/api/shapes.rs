//! The shapes of the bodies that are read or written piece by piece, for the OpenAPI document.
#![expect(dead_code, reason = "these types only describe JSON")]

use synthscore_cage::TopologyChoice;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    composition::CompositionScore,
    molecule::MoleculeScore,
    registry::ModelRef,
    scorer::ScoreOptions,
    screening::{Assessment, OrderRow, WeighOut},
};
use utoipa::ToSchema;

use crate::{
    jobs::{job::Status, kinds::shortlist::Standing},
    labels::pools::PoolOptions,
};

/// Echoed to the letter.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Id {
    Text(String),
    Number(f64),
}

#[derive(ToSchema)]
pub struct CompositionRequest {
    #[schema(example = "CuSO4·5H2O")]
    formula: String,
    id: Option<Id>,
    #[serde(flatten)]
    options: ScoreOptions,
}

/// A molecule, by one of these. An item of a list may have several, and is read by the first.
#[derive(ToSchema)]
#[schema(example = json!({"smiles": "NCCN.Cl.Cl"}))]
pub struct Identified {
    smiles: Option<String>,
    cas: Option<String>,
    name: Option<String>,
    /// A SMILES if it reads as one, else a CAS number, else a name.
    molecule: Option<String>,
}

#[derive(ToSchema)]
pub struct SmilesRequest {
    #[serde(flatten)]
    molecule: Identified,
    id: Option<Id>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum FormulaItem {
    Formula(String),
    Object { formula: String, id: Option<Id> },
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum SmilesItem {
    Smiles(String),
    Object {
        #[serde(flatten)]
        molecule: Identified,
        id: Option<Id>,
    },
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum Precursor {
    Smiles(String),
    Object {
        #[serde(flatten)]
        molecule: Identified,
        id: Option<Id>,
        difficulty: Option<f64>,
    },
}

#[derive(ToSchema)]
pub struct Pair {
    aldehyde: String,
    amine: String,
    topology: Option<TopologyChoice>,
    id: Option<Id>,
}

#[derive(ToSchema)]
pub struct FormulaList {
    formulas: Vec<FormulaItem>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
pub struct SmilesList {
    smiles: Vec<SmilesItem>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Table(Vec<u8>);

#[derive(ToSchema)]
pub struct UploadForm {
    /// Tables or structure files, in any format that docs/files.md lists.
    file: Vec<Table>,
    /// The rest of the JSON body, and any TableOptions.
    options: Option<String>,
}

#[derive(ToSchema)]
pub struct PoolRequest {
    smiles: Vec<SmilesItem>,
    #[serde(flatten)]
    options: PoolOptions,
}

#[derive(ToSchema)]
pub struct TrainingForm {
    /// Tables of SMILES with a column of labels, such as `easy`.
    file: Vec<Table>,
    /// A TrainingRequest, as JSON.
    options: String,
}

/// The input that a result answers.
#[derive(ToSchema)]
pub struct Echo {
    /// In a job, the input's place, from 1.
    row: Option<u64>,
    input: String,
    id: Option<Id>,
    /// The cells of an uploaded table's row.
    columns: Option<std::collections::BTreeMap<String, serde_json::Value>>,
}

#[derive(ToSchema)]
pub struct ScoredComposition {
    #[serde(flatten)]
    echo: Echo,
    #[serde(flatten)]
    score: CompositionScore,
}

#[derive(ToSchema)]
pub struct ScoredMolecule {
    #[serde(flatten)]
    echo: Echo,
    #[serde(flatten)]
    score: MoleculeScore,
}

#[derive(ToSchema)]
pub struct Refused {
    error: InputError,
    #[serde(flatten)]
    echo: Echo,
}

#[derive(ToSchema)]
pub struct CompositionAnswer {
    model: ModelRef,
    #[serde(flatten)]
    result: ScoredComposition,
}

#[derive(ToSchema)]
pub struct MoleculeAnswer {
    model: ModelRef,
    #[serde(flatten)]
    result: ScoredMolecule,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum CompositionResult {
    Scored(Box<ScoredComposition>),
    Refused(Box<Refused>),
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum MoleculeResult {
    Scored(Box<ScoredMolecule>),
    Refused(Box<Refused>),
}

#[derive(ToSchema)]
pub struct CompositionBatch {
    model: ModelRef,
    results: Vec<CompositionResult>,
}

#[derive(ToSchema)]
pub struct MoleculeBatch {
    model: ModelRef,
    results: Vec<MoleculeResult>,
}

/// A row of a job that scores compositions or molecules.
#[derive(ToSchema)]
pub struct BulkRow<T: ToSchema> {
    #[serde(flatten)]
    standing: Standing,
    #[serde(flatten)]
    row: T,
}

/// The document adds the rows of the other kinds of job.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum ResultRow {
    Composition(Box<BulkRow<ScoredComposition>>),
    Molecule(Box<BulkRow<ScoredMolecule>>),
    Refused(Box<Refused>),
}

#[derive(ToSchema)]
pub struct PrecursorRow {
    /// The first row with the same structure, which this one was merged into.
    duplicate_of: Option<u64>,
    #[serde(flatten)]
    echo: Echo,
    #[serde(flatten)]
    assessment: Assessment,
}

#[derive(ToSchema)]
pub struct Page {
    /// The job's, when the page was read.
    status: Status,
    /// The cursor of the next page, or null after the last.
    next: Option<String>,
}

#[derive(ToSchema)]
pub struct ResultPage {
    results: Vec<ResultRow>,
    #[serde(flatten)]
    page: Page,
}

#[derive(ToSchema)]
pub struct PrecursorPage {
    results: Vec<PrecursorRow>,
    #[serde(flatten)]
    page: Page,
}

#[derive(ToSchema)]
pub struct WeighOutPage {
    results: Vec<WeighOut>,
    #[serde(flatten)]
    page: Page,
}

#[derive(ToSchema)]
pub struct OrderPage {
    results: Vec<OrderRow<'static>>,
    #[serde(flatten)]
    page: Page,
}
